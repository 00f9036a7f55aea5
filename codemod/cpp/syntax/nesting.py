"""Which brackets surround each token."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from codemod.cpp.syntax.braces import TOP, Braces
from codemod.cpp.syntax.directives import ELSES, IFS, Directive
from codemod.cpp.syntax.tokens import CLOSING, OPENING, Tokens


class Imbalance(NamedTuple):
    cause: str
    # The index of the token that is to blame.
    at: int


class _OpenIf:
    def __init__(self, directive: Directive, bracket: int) -> None:
        self.at = directive.at
        self.is_taken = directive.is_taken
        # The innermost open bracket before it, and after each of its taken branches.
        self.before = bracket
        self.after: list[int] = []


class Nesting:
    """One walk over the brackets.

    The branches of an `#if` may each open a brace that one `}` closes, so only the first taken
    branch counts for the code after the `#endif`.
    """

    def __init__(self, tokens: Tokens, directives: Sequence[Directive] = ()) -> None:
        self.tokens = tokens
        # Set if braces or `#if`s do not match, whichever branches are taken.
        self.imbalance: Imbalance | None = None
        self._open_ifs: list[_OpenIf] = []
        self._braces = {TOP: Braces(tokens, TOP, None)}
        conditionals = {d.at: d for d in directives if d.keyword in (*IFS, *ELSES, "endif")}
        brackets = tokens.indices([*CLOSING, *OPENING])
        self._stops = sorted([*brackets, *conditionals])
        # The innermost bracket that is open after each of the stops.
        self._open_after: list[int] = []
        # The bracket around each opening bracket.
        self._outer: dict[int, int] = {}
        partners = self._walk(conditionals)
        # Unless each bracket has exactly one partner, no declaration can be trusted.
        self.is_balanced = len(partners) == len(brackets) == 2 * len(self._outer)
        if self.is_balanced:
            tokens.partners = partners

    def around(self, index: int) -> int:
        """The innermost bracket of any kind that is open before a token, or TOP."""
        stop = bisect_left(self._stops, index)
        return self._open_after[stop - 1] if stop else TOP

    def closing(self, opening: int) -> int:
        """The partner of a bracket, or else the end of the file."""
        is_bracket = self.tokens.words[opening] in CLOSING
        return (self.tokens.partner(opening) if is_bracket else None) or len(self.tokens.words) - 1

    def braces(self, bracket: int) -> Braces:
        """The braces that open at this bracket, or else the nearest around it."""
        if bracket not in self._braces:
            braces = self.braces(self._outer[bracket])
            if self.tokens.words[bracket] == "{":
                braces = Braces(self.tokens, bracket, braces)
            self._braces[bracket] = braces
        return self._braces[bracket]

    def braces_around(self, index: int) -> Braces:
        return self.braces(self.around(index))

    def _walk(self, conditionals: dict[int, Directive]) -> dict[int, int]:
        """Returns the partner of each bracket that has one."""
        words = self.tokens.words
        partners = {}
        current = TOP
        for index in self._stops:
            word = words[index]
            if word in CLOSING:
                self._outer[index] = current
                current = index
            elif word not in OPENING:
                current = self._after_directive(conditionals[index], current)
            elif words[current] == OPENING[word]:
                partners[index], partners[current] = current, index
                current = self._outer[current]
            elif word == "}":
                current = self._after_odd_brace(index, current)
            self._open_after.append(current)
        if self._open_ifs:
            self._complain("this #if has no #endif", self._open_ifs[-1].at)
        if self.braces(current).parent:
            self._complain("this { is never closed", self.braces(current).opening)
        return partners

    def _after_odd_brace(self, index: int, current: int) -> int:
        """For a `}` where no `{` is innermost. It closes the open parentheses too."""
        braces = self.braces(current)
        if braces.parent:
            return self._outer[braces.opening]
        if all(each.is_taken for each in self._open_ifs):
            self._complain("this } closes nothing", index)
        return current

    def _after_directive(self, directive: Directive, current: int) -> int:
        if directive.keyword in IFS:
            self._open_ifs.append(_OpenIf(directive, current))
            return current
        if not self._open_ifs:
            self._complain(f"this #{directive.keyword} has no #if", directive.at)
            return current
        innermost = self._open_ifs[-1]
        if innermost.is_taken:
            innermost.after.append(current)
        if directive.keyword in ELSES:
            innermost.is_taken = directive.is_taken
            return innermost.before
        self._open_ifs.pop()
        return innermost.after[0] if innermost.after else innermost.before

    def _complain(self, cause: str, at: int) -> None:
        self.imbalance = self.imbalance or Imbalance(cause, at)
