"""Which functions are tests. `settings/shipping` tells which files are."""

# A function whose name starts so, after any underscores, is there to check something.
CHECKING_PREFIXES = ("test", "check", "assert", "verify")


def is_test(name: str) -> bool:
    """Whether pytest collects a function or a class of this name."""
    return name.startswith(("test", "Test"))


def is_checking(name: str) -> bool:
    return name.lstrip("_").startswith(CHECKING_PREFIXES)
