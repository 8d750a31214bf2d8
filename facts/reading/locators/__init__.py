"""Locators: the parts of a pattern that search markup, such as `css("h1")`."""
