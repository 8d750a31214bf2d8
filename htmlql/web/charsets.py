"""Encodings by their names on the web."""

from __future__ import annotations

import codecs

from frostwork.encoding import codec_name
from webencodings import LABELS

_MIXED_CASE = {"shift_jis": "Shift_JIS", "big5": "Big5"}


def charset_for(encoding: str, preferred: str = "") -> tuple[str, str]:
    """The encoding in which a browser sends this page's forms: its name on the web, and Python's.

    `preferred` lists labels, as `accept-charset` does.
    """
    asked = [LABELS[label] for label in preferred.lower().replace(",", " ").split() if label in LABELS]
    own = codecs.lookup(encoding).name
    names = asked or [name for name in LABELS.values() if codec_name(name) == own]
    name = names[0] if names else own
    codec = codec_name(name)
    if codec is None or name.startswith("utf"):
        return "UTF-8", "utf-8"
    is_capitals = name.startswith(("iso", "koi", "euc", "ibm", "gbk"))
    return _MIXED_CASE.get(name, name.upper() if is_capitals else name), codec
