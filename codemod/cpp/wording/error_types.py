"""Which of Paddle's error types a failure is.

It is InvalidArgument, but for the few cases in which Paddle's own code mostly has another.
"""

import re

from codemod.cpp.wording import text

# By what the author's words say, in lower case. The first that matches wins.
OF_CHECKS = {
    "NotFound": r"not (?:be )?found|(?:not|n't|failed to) find|no such",
    "AlreadyExists": r"already (?:been )?(?:exist|regist)",
    "OutOfRange": r"out of (?:range|bound)",
    "Unavailable": r"(?:not|n't|to) open",
}
# For a statement that always fails. In a check, these words are about a wrong argument.
OF_FAILURES = {
    "Unimplemented": r"(?:(?:not|n't|only) (?:\w+ )?|not_?|un)(?:support|implement)",
    **OF_CHECKS,
}


def error_type(table: dict[str, str], own: str, by_form: str = "") -> str:
    """`own` is what the author wrote. `by_form` is, for example, NotFound for `it != m.end()`."""
    words = text.outline(own).lower()
    for error, pattern in table.items():
        if re.search(pattern, words):
            return error
    return by_form or "InvalidArgument"
