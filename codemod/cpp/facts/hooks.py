"""Functions that the runtime calls from the middle of other code: on a signal, or at the end."""

import re
from collections.abc import Iterator

from codemod.core import Reason
from codemod.cpp.facts.barriers import Barrier
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.expressions import Expr, expression

HOOK = Reason("an exception must not leave a signal, exit or terminate handler", "keep the abort")

# The last argument of these is the handler.
_INSTALLERS = (
    "signal",
    "set_terminate",
    "atexit",
    "at_quick_exit",
    "InstallFailureFunction",
    "InstallFailureWriter",
)
# The handler is assigned to these.
_FIELDS = ("sa_handler", "sa_sigaction")
# A file that installs a handler holds one of these words, and matches this pattern.
WORDS = (*_INSTALLERS, *_FIELDS)
SIGN = re.compile(rf"(?:{'|'.join(WORDS)})\s*[(=]")


def installed(own: Declarations) -> Iterator[Barrier]:
    """`signal(SIGINT, Stop);` -> `Stop`, wherever that is defined."""
    for handler in _handlers(own):
        yield Barrier(handler, HOOK, reach=1)


def _handlers(own: Declarations) -> Iterator[Expr]:
    for at in own.tokens.free_calls(_INSTALLERS):
        yield from own.group(at + 1)[1:-1].items[-1:]
    for at in own.tokens.indices(_FIELDS):
        if own.words[at + 1] == "=":
            yield expression(own.tokens, at + 2, own.next_of(at + 2, ";", ","))
