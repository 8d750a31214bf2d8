"""What the converter, locators and forms may ask of a node, whichever parser made it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

TEXT = "-text"
COMMENT = "-comment"


class Element(Protocol):
    """The part of selectolax's node interface that we use. Text and comments are nodes too."""

    @property
    def tag(self) -> str | None: ...
    @property
    def attributes(self) -> Mapping[str, str | None]: ...
    @property
    def parent(self) -> Element | None: ...
    @property
    def first_child(self) -> Element | None: ...
    @property
    def next(self) -> Element | None: ...
    @property
    def prev(self) -> Element | None: ...
    @property
    def text_content(self) -> str | None:
        """A text node's own text."""

    @property
    def mem_id(self) -> int:
        """The node's identity: lexbor makes a new Python object each time a node is reached."""

    def text(self) -> str:
        """All the text inside, as written."""
