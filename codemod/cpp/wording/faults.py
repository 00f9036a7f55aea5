"""What is found to be wrong where a check fails."""

from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.wording.templates import Phrase


class Compared(NamedTuple):
    """What a comparison can add to the author's own words."""

    # Those with which a value is compared.
    constants: list[Expr]
    # The text that prints each operand, if it can be shown.
    shown: dict[Expr, str]


class Diagnosis(NamedTuple):
    fault: Phrase
    # What the form of the check suggests, if anything.
    error: str = ""
    compared: Compared | None = None
    # What is compared only tells whether a call succeeded.
    is_outcome: bool = False
