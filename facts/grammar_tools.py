"""Decorators that give ply its rules without docstrings, which `python -OO` drops."""

from collections.abc import Callable
from typing import TypeVar

Action = TypeVar("Action", bound=Callable[..., object])


def production(grammar: str) -> Callable[[Action], Action]:
    def attach(action: Action) -> Action:
        action.__doc__ = grammar
        return action

    return attach


def token(pattern: str) -> Callable[[Action], Action]:
    def attach(action: Action) -> Action:
        action.__dict__["regex"] = pattern
        return action

    return attach
