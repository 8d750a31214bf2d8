"""From a node that someone points at to OLL expressions that find its like on other pages."""
