"""Objects to text. They print themselves (see `objects.show`); this adds the `.cm` file around them."""

from htmlql.facts.model.objects import Object, pretty
from htmlql.facts.model.quoting import quote, visible

__all__ = ["quote", "visible", "web_object"]


def web_object(url: str, value: Object) -> str:
    """One page of a `.cm` file."""
    return f"{quote(url)} : {pretty(value)}."
