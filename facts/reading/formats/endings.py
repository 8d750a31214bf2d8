"""Whether an HTML page was cut off, where neither a file nor a reply without a length can say so."""

import re

_ENDS_IN_A_TAG = r"""(?i)</?[a-z][\w-]*+(?:\s(?:[^<>"]++|"[^"]*+"|"[^"<>]*+\Z)*+)?\Z|</?\Z"""
_has_last_end_tag = re.compile(r"(?i)</(?:html|body)").search
_TAIL = 2000


def stops_short(text: str) -> bool:
    """HTML may leave out its last end tags, so their lack counts only in a page that writes the others."""
    tail = text[-_TAIL:].rstrip()
    if _has_last_end_tag(tail) or not re.search(r"(?i)<(?:html|!doctype html)", text[:_TAIL]):
        return False
    if _has_last_end_tag(text):
        return False
    if re.match(_ENDS_IN_A_TAG, tail[max(0, tail.rfind("<")) :]):
        return True
    is_open = any(text.count(f"<{tag}") > text.count(f"</{tag}") for tag in ("div", "table", "ul"))
    is_in_a_script = text.rfind("<script") > text.rfind("</script")
    return (is_open or is_in_a_script) and "</head>" in text
