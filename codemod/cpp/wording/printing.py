"""Which values a message may compute once more, in order to show them."""

from collections.abc import Sequence
from copy import copy

from codemod.core.questions import Traits
from codemod.cpp.facts.effects import is_pure, may_change, mutates
from codemod.cpp.facts.streaming import can_print_operand, can_stream
from codemod.cpp.facts.values import ANY_POINTER, declarations, traits
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.syntax.tokens import is_string
from codemod.cpp.wording import operands, text
from codemod.cpp.wording.manipulators import is_manipulator

# It keeps the time linear.
_MOST_USES = 20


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
        if site.place.macro or operands.is_spelled_out(text.uncast(expr)):
            return ""
        if not is_pure(site, expr) or any(map(is_manipulator, self._computed)):
            return ""
        if any(
            mutates(site, other) or (other is not expr and may_change(site, other, expr))
            for other in self._computed
        ):
            return ""
        found = traits(site, expr) or Traits(0)
        if found & (Traits.BOOL | ANY_POINTER):
            return ""
        if Traits.STRING in found:
            return f"'{text.passed(site, expr)}'"
        is_against_character = any(word.endswith("'") for word in site.inside.words)
        if Traits.CHARACTER in found and is_against_character:
            return f"'{text.passed(site, expr)}'"
        if Traits.BYTE in found:
            return text.as_number(expr)
        if Traits.NUMBER in found:
            return text.passed(site, expr)
        was_printed = expr in self._printed and can_print_operand(site, expr)
        if (was_printed or _is_streamed_nearby(site, expr)) and text.can_be_passed(site, expr):
            return text.passed(site, expr)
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


def _is_streamed_nearby(site: CppSite, expr: Expr) -> bool:
    """Whether the function logs this very variable, which shows that a stream can print it."""
    found = declarations(site, expr) if len(expr.words) == 1 else []
    if len(found) != 1 or not found[0].visible_until or not can_stream(site, expr):
        return False
    own = site.file.declarations
    for at in own.uses_between(expr.words[0], found[0].at, found[0].visible_until)[:_MOST_USES]:
        if own.words[at - 1] == "<<" and own.words[at + 1] in ("<<", ";"):
            is_same = declarations(site, expression(site.tokens, at, at + 1)) == found
            return is_same and is_string(own.words[at - 2])
    return False


def _cannot_fail(expr: Expr) -> bool:
    """`v[0]` and `p->n` may, where an earlier test guarded them."""
    expr = text.uncast(expr)
    words = expr.words[:-2] if expr.is_method(*operands.SIZES) else expr.words
    return {"(", "[", "->", "*", "/", "%"}.isdisjoint(words)
