"""A speed-up for parsing that affects the whole process, so only htmlql's own processes ask for it."""


def keep_freed_memory() -> None:
    """Stops glibc from returning each page's tree to the system, which can double the time of parsing.

    Once it has freed a block this large, glibc keeps as much spare (see mallopt(3)).
    """
    bytes(8 << 20)
