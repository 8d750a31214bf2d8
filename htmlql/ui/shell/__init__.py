"""The text interface: `htmlql shell`."""
