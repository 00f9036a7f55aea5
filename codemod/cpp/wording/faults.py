"""What is found to be wrong where a check fails."""

from collections.abc import Mapping
from typing import NamedTuple

from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.wording.templates import Phrase


class Diagnosis(NamedTuple):
    fault: Phrase
    # What the form of the check suggests, if anything.
    error: str = ""
    # The operands that the sentence ends with, each with the text that prints it.
    received: Mapping[Expr, str] = {}
    # What the first operand is compared with. Empty if the check compares no values.
    bounds: tuple[Expr, ...] = ()
    # Whether a macro with two operands would show the values by itself.
    is_in_hint: bool = False
