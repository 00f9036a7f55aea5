"""What is found to be wrong where a check fails."""

from collections.abc import Mapping
from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.wording.templates import Phrase


class Diagnosis(NamedTuple):
    fault: Phrase
    # The operands that can be shown, each with the text that prints it.
    values: Mapping[Expr, str] = {}
    # What the first operand is compared with.
    bounds: tuple[Expr, ...] = ()
    # The error type that the form of the check suggests, if any.
    error: str = ""
    # Whether the sentence leaves open which value is which.
    needs_labels: bool = False
