"""The prompt: editing over several lines, history, and a line of advice under it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from platformdirs import user_state_dir
from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.styles import Style

from htmlql.ui.console import say
from htmlql.ui.shell.commands import NAMES
from htmlql.ui.shell.completion import Completions
from htmlql.ui.shell.entries import command_in, is_finished, split
from htmlql.ui.shell.highlighting import Highlighter
from htmlql.ui.shell.workspace import Workspace

_STYLE = Style.from_dict({"prompt": "bold ansicyan", "bottom-toolbar": "noreverse ansibrightblack"})
_LONGEST_NAME = 40


def typed_entries(space: Workspace, keeps_history: bool) -> Iterator[str]:
    def advice() -> str:
        if space.replaced is not None:
            return "Enter replaces the rule, Ctrl-C leaves it as it was"
        if "\n" in prompt.default_buffer.text:
            return "a full stop ends a rule; an empty line sends it as it is"
        if not space.library.pages:
            return ".load a file, a folder or a URL  ·  .help"
        name = space.library.current.name
        name = name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"
        return f"{name}  ·  Tab completes  ·  .help"

    prompt: PromptSession[str] = PromptSession(
        [("class:prompt", "htmlql> ")],
        multiline=True,
        prompt_continuation=[("class:prompt", "   ...> ")],
        lexer=Highlighter(),
        completer=Completions(space),
        complete_while_typing=False,
        reserve_space_for_menu=5,
        history=_history() if keeps_history else InMemoryHistory(),
        key_bindings=_keys(),
        bottom_toolbar=advice,
        style=_STYLE,
    )
    while True:
        start, space.next_text = space.next_text, ""
        try:
            entry = prompt.prompt(default=start)
        except KeyboardInterrupt:
            space.replaced = None
        except EOFError:
            return
        else:
            lines = entry.split("\n")
            is_pasted_script = any(line.startswith(".") and command_in(line, NAMES) for line in lines)
            yield from split(lines, NAMES) if is_pasted_script else [entry]


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def send_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
            if command_in(buffer.text, NAMES) is None:
                return
        text = buffer.text
        is_insisted = not buffer.document.current_line.strip() and buffer.document.on_last_line
        if command_in(text, NAMES) or is_insisted or is_finished(text):
            buffer.text = text.rstrip()
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=not event.app.key_processor.input_queue)

    @keys.add("escape", "enter")
    def add_a_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline()

    return keys


def _history() -> History:
    path = os.path.join(user_state_dir("htmlql"), "history")
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # A rule that logs in holds a password.
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    except OSError as error:
        say(f"the history will not be kept: {path}: {error.strerror}", "warning")
        return InMemoryHistory()
    return FileHistory(path)
