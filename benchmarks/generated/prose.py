"""Made-up words, and the markup that surrounds the content of a page."""

from __future__ import annotations

from itertools import product
from random import Random

_SYLLABLES = [first + second for first, second in product("bdfgklmnprstvz", "aeiou")]
_WORDS = [
    *(first + second for first, second in product(_SYLLABLES[::3], _SYLLABLES[::2])),
    *("the", "of", "and", "a", "with", "café", "naïve") * 40,
]


def words(random: Random, count: int) -> str:
    return " ".join(random.choices(_WORDS, k=count))


def name(number: int) -> str:
    """A different one for each number."""
    letters = ""
    number += len(_SYLLABLES) ** 2
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        letters += _SYLLABLES[digit * 23 % len(_SYLLABLES)]
    return letters.capitalize()


def paragraph(random: Random) -> str:
    return (
        f"<p>{words(random, 30).capitalize()} <em>{words(random, 2)}</em> {words(random, 25)}. "
        f"{words(random, 12).capitalize()} &amp; <code>{words(random, 1)}</code> {words(random, 20)}.</p>\n"
    )


def page(title: str, body: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width">
  <title>{title}</title>
  <style>body {{ margin: 0 auto; max-width: 60em }} .row {{ display: flex }}</style>
  <script>window.queue = window.queue || []; queue.push(["view", document.title]);</script>
</head>
<body>
{body}
</body>
</html>
"""
