"""Which values a message may compute once more, in order to show them."""

from collections.abc import Sequence
from copy import copy

from codemod.core.questions import Traits
from codemod.cpp.facts.effects import is_pure, may_change, mutates
from codemod.cpp.facts.streaming import can_print_operand
from codemod.cpp.facts.values import ANY_POINTER, is_project_class, traits
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, text


class Printer:
    def __init__(
        self, site: CppSite, computed: Sequence[Expr], printed: Sequence[Expr] = ()
    ) -> None:
        """`computed` is all that the statement holds, and `printed` what glog showed of it."""
        self._site = site
        self._computed = computed
        self._printed = printed
        self._shown: dict[Expr, str] = {}
        self._may_be_skipped = False

    def __call__(self, expr: Expr) -> str:
        """The text that shows it, if any."""
        if self._may_be_skipped and not _cannot_fail(expr):
            return ""
        if expr not in self._shown:
            self._shown[expr] = self._text(expr)
        return self._shown[expr]

    def where_skipped(self) -> "Printer":
        """For the operands that `&&` or `||` may not have computed."""
        printer = copy(self)
        printer._may_be_skipped = True
        return printer

    def _text(self, expr: Expr) -> str:
        site = self._site
        if site.place.macro or operands.speaks_for_itself(expr):
            return ""
        if not is_pure(site, expr):
            return ""
        if any(
            mutates(site, other) or (other is not expr and may_change(site, other, expr))
            for other in self._computed
        ):
            return ""
        found = traits(site, expr) or Traits(0)
        if found & (Traits.BOOL | ANY_POINTER):
            return ""
        is_letter = Traits.CHARACTER in found and any(w.endswith("'") for w in site.inside.words)
        if Traits.STRING in found or is_letter:
            return f"'{text.passed(site, expr)}'"
        if Traits.BYTE in found:
            return text.as_number(expr)
        if Traits.NUMBER in found:
            return text.passed(site, expr)
        was_printed = expr in self._printed and can_print_operand(site, expr)
        # A class of the project may go into one condition, whose hint does not show it.
        if was_printed and (text.can_be_passed(site, expr) or is_project_class(site, expr)):
            return text.printed(site, expr)
        return ""

    def key(self, expr: Expr) -> str:
        """Only if the check itself computes it: a name may have changed since an earlier search."""
        is_in_check = expr.first > self._site.place.at
        return self(expr) if is_in_check or self._is_untouched_since(expr) else ""

    def _is_untouched_since(self, expr: Expr) -> bool:
        """Whether the statement that holds it stands right before the check."""
        between = self._site.tokens.words[expr.first : self._site.place.at]
        is_adjacent = between.count(";") == 1 and between[-1] == ";" and "{" not in between
        return is_adjacent and not expr.calls


def _cannot_fail(expr: Expr) -> bool:
    """`v[0]` and `p->n` may, where an earlier test guarded them."""
    expr = text.uncast(expr)
    words = expr.words[:-2] if expr.is_method(*operands.SIZES) else expr.words
    return {"(", "[", "->", "*", "/", "%"}.isdisjoint(words)
