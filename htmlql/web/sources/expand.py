"""Expanding what a user gives as sources into addresses."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias
from unicodedata import normalize

from htmlql.facts.errors import PageError, SourceError, UsageError, did_you_mean, nearest
from htmlql.facts.model.decimals import natural_key
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.web.addresses import canonical, file_address, is_remote, is_url, path_of, shown
from htmlql.web.outcome import too_large
from htmlql.web.scope import Scope
from htmlql.web.settings import WebSettings
from htmlql.web.sources.files import LocalFile, html_files, is_archive, starts_archive

if TYPE_CHECKING:
    from htmlql.web.sources.warc import Archives

Source: TypeAlias = str | os.PathLike[str] | Document

STDIN = "<stdin>"


def address_of(document: Document, number: int = 1) -> str:
    """The address of a page that the caller holds: its URL, or else `<page 1>`, `<page 2>`..."""
    return (canonical(document.url) or document.url) if document.url else f"<page {number}>"


class Sources:
    """The pages that a run starts from. Adding one also puts its host or folder in scope."""

    def __init__(
        self,
        scope: Scope,
        reading: ReadSettings,
        stdin: Callable[[], bytes],
        settings: WebSettings,
        *,
        lazily: bool = False,
    ) -> None:
        self.addresses: dict[str, None] = {}
        self.documents: dict[str, Document] = {}
        """The pages that have no file or URL of their own to be read from."""
        self.aliases: dict[str, str] = {}
        """Other spellings of addresses."""
        self.archives: Archives | None = None
        self.unopened: list[str] = []
        """With `lazily`, the paths of the archives, which the caller indexes as it reads them."""
        self.saved_from: dict[str, str] = {}
        """With a `base`, the URL that each saved page came from."""
        self._lazily = lazily
        self.keeps_routes = settings.render
        self._base = settings.base and canonical(settings.base)
        if settings.base and self._base:
            scope.trust_site(settings.base, self._base)
        self._scope = scope
        self.reading = reading
        self._stdin = stdin
        self._cm_files: set[str] = set()

    def add(self, source: Source) -> None:
        if isinstance(source, Document):
            self._add_document(source)
        elif source == "-":
            self._add_stream(STDIN, self._stdin())
        elif isinstance(source, str) and is_url(source):
            self._add_url(source)
        elif isinstance(source, str | os.PathLike):
            self._add_path(os.fspath(source))
        else:
            raise UsageError(f"a source is a path, a URL or an htmlql.Page, not {type(source).__name__}")

    def reads_archive(self, path: str | os.PathLike[str]) -> bool:
        archives = [*self.unopened, *(self.archives.listed if self.archives else ())]
        return os.path.realpath(path) in map(os.path.realpath, archives)

    def _add_url(self, url: str) -> None:
        address = canonical(url)
        if address is None:
            raise SourceError(f"{shown(url)} is not a valid URL")
        fragment = url.strip().partition("#")[2]
        route = f"#{fragment}" if self.keeps_routes and fragment and not fragment.isdecimal() else ""
        if is_remote(address):
            self._scope.name_url(url, address)
        elif route and os.path.exists(path_of(address)):
            self._scope.add_folder(os.path.dirname(path_of(address)))
        else:
            self._add_path(path_of(address))
            return
        self._scope.named.add(address + route)
        self.addresses[address + route] = None

    def _add_document(self, document: Document) -> None:
        address = address_of(document, len(self.documents) + 1)
        if not document.url:
            document = document._replace(url=self._base)
        elif is_remote(address):
            self._scope.name_url(document.url, address)
        elif address.startswith("file:///"):
            self._scope.add_folder(os.path.dirname(path_of(address)))
        if address in self.documents:
            # Two states of one page, say yesterday's and today's, are two sources.
            address += f"#{len(self.documents) + 1}"
        self._keep(address, document)

    def _add_stream(self, name: str, body: bytes) -> None:
        if len(body) > self.reading.limits.max_bytes:
            raise SourceError(f"{name} is {too_large(self.reading.limits.max_bytes)}")
        if starts_archive(body):
            self._add_archive(name, body)
        else:
            self._keep(name, Document(body, self._base))

    def _keep(self, address: str, document: Document) -> None:
        self.documents[address] = document
        self.addresses[address] = None

    def _add_path(self, written: str) -> None:
        path = written if os.path.lexists(written) else os.path.expanduser(written)
        if os.path.isdir(path):
            if not self._add_folder(os.path.abspath(path)):
                raise SourceError(
                    f"{written} holds no HTML files; for other files give a glob, "
                    f"such as {os.path.join(written, '*.json')!r}"
                )
        elif os.path.isfile(path):
            self._add_file(os.path.abspath(path))
            self._scope.named.add(file_address(os.path.abspath(path)))
        elif os.path.exists(path):
            # A pipe, as from the shell's <(...), can be read only once and only here.
            try:
                with open(path, "rb") as stream:
                    self._add_stream(written, stream.read(self.reading.limits.max_bytes + 1))
            except OSError as error:
                raise SourceError(f"cannot read {written}: {error.strerror}") from None
        elif not self._add_glob(path):
            raise SourceError(_missing(written))

    def _add_folder(self, folder: str) -> bool:
        self._scope.add_folder(folder)
        found = dict.fromkeys(map(file_address, html_files(folder)))
        self.addresses |= found
        if self._base:
            self._note_mirror(file_address(os.path.join(folder, "")), found, self._base)
        return bool(found)

    def _note_mirror(self, folder: str, files: Iterable[str], base: str) -> None:
        """Links between the pages of a saved site lead to its files, and not to the site."""
        base = base.partition("?")[0].removesuffix("/")
        for file in files:
            url = self.saved_from[file] = f"{base}/{file.removeprefix(folder)}"
            self.aliases[url] = self.aliases[re.sub(r"(?<=/)index\.html?$", "", url)] = file

    def _add_glob(self, pattern: str) -> bool:
        import glob

        paths = [] if "\0" in pattern else glob.glob(pattern, recursive=True)
        found = False
        for path in sorted(
            map(os.path.abspath, paths), key=lambda path: natural_key(path.replace(os.sep, "\0"))
        ):
            if os.path.isdir(path):
                found |= self._add_folder(path)
            else:
                self._add_file(path)
                found = True
        return found

    def _add_file(self, path: str) -> None:
        if is_archive(path):
            self._add_archive(path)
            return
        self._scope.add_folder(os.path.dirname(path))
        if not path.lower().endswith(".cm"):
            self.addresses[file_address(path)] = None
            if self._base:
                self.saved_from[file_address(path)] = self._base
        elif path not in self._cm_files:
            self._cm_files.add(path)
            self._add_web_objects(file_address(path))

    def _add_archive(self, path: str, held: bytes | None = None) -> None:
        from htmlql.web.sources.warc import Archives

        if held is not None or not self._lazily:
            self.archives = self.archives or Archives()
            self.addresses |= dict.fromkeys(self.archives.add(path, held))
        elif path not in self.unopened:
            self.unopened.append(path)

    def _add_web_objects(self, address: str) -> None:
        from htmlql.facts.model.notation import parse_cm
        from htmlql.facts.reading.read import decode

        try:
            file = LocalFile(address).load(self.reading.limits)
            text, _ = decode(file, self.reading)
        except PageError as error:
            raise SourceError(f"cannot read {shown(address)}: {error}") from None
        objects = parse_cm(normalize("NFC", text), shown(address), limits=self.reading.limits)
        if not objects:
            raise SourceError(f"{shown(address)} holds no objects")
        for name, value in objects:
            if name is None:
                self._keep(address, file._replace(converted=(value,)))
                continue
            if name in self.documents:
                raise SourceError(f"{shown(address)}: there are two Web objects named {name!r}")
            self._keep(name, Document(b"", name, converted=(value,)))
            if is_url(name) and (spelling := canonical(name)):
                self.aliases[spelling] = name


def _missing(written: str) -> str:
    if written.lstrip().startswith("<"):
        return "a text source is a path or a URL; for markup, pass htmlql.Page(html)"
    problem = f"{shown(written)}: no such file or folder"
    if "://" in written:
        return f"{shown(written)}: only http, https and file URLs can be read"
    if any(sign in written for sign in "*?["):
        return f"{shown(written)}: no file matches"
    folder, name = os.path.split(written)
    try:
        near = nearest(name, os.listdir(folder or "."), cutoff=0.8)
    except (OSError, ValueError):
        near = []
    if near:
        return f"{problem}; {did_you_mean([os.path.join(folder, near[0])], str)}"
    first = written.partition("/")[0]
    if re.fullmatch(r"localhost|\d+(?:\.\d+){3}|.+:\d+", first):
        return f"{problem}; for a site, write {shown(f'http://{written}')}"
    if first.startswith("www.") or first.endswith((".com", ".org", ".net", ".gov", ".edu")):
        return f"{problem}; for a site, write https://{shown(written)}"
    return problem
