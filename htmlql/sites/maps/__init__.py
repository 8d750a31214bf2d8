"""Site maps: files that describe a site's navigation, and the planner that turns them into rules."""

from htmlql.sites.maps.drawing import to_dot, to_text
from htmlql.sites.maps.dumping import dump_map
from htmlql.sites.maps.loading import load_map, parse_map
from htmlql.sites.maps.model import Edge, PageKind, SiteMap
from htmlql.sites.maps.svg import to_svg

__all__ = ["Edge", "PageKind", "SiteMap", "dump_map", "load_map", "parse_map", "to_dot", "to_svg", "to_text"]
