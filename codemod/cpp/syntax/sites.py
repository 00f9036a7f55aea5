"""Find the calls of the macros that `families` lists, each with its surroundings."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from codemod.core import Context, FileError, Source, Trigger
from codemod.core.questions import Traits
from codemod.cpp.families import CHECKS, ENFORCES, LOGS, PADDLE, TORCH, glog_names, target
from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.directives import Branch, Macro, read_macro
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.tokens import Tokens

# What follows a macro's name where it is called.
CALLED = r"[\s\\]*+(?:\(|/[*/])"
# It also finds `MY_CHECK(`, of which the user is told.
CHECK_CALLS = Trigger(CHECKS, pattern=CALLED)

# In the text of code that may hold a check.
ABORTS = re.compile(r"\bCHECK(?:_[A-Z]+)?\s*\(|FATAL\s*[,)]")
# Files are examined one at a time, and so are their sites, so only the latest facts are kept.
per_file = lru_cache(maxsize=1)
per_site = lru_cache(maxsize=32)

_MAY_HOLD_SITES = re.compile("CHECK|LOG|PADDLE_|errors")
_CONSTANT = re.compile(r"""\s+\(?(?:-?[\w.]+|"[^"]*")\)?\s*(?:/[/*].*)?""")


class Occurrence(NamedTuple):
    """One token, with what surrounds it."""

    # Those of the file, or of the `#define` that holds it.
    tokens: Tokens
    at: int
    braces: Braces
    branch: Branch
    macro: Macro | None = None


class CppFile(ParsedFile):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source.text)
        # Those of the files before would keep all their tokens alive.
        expression.cache_clear()
        self.source = source
        self.context = context
        self.target = target(context.settings)
        self.glog_names = glog_names(context.settings)
        other_enforces = re.findall(r"PADDLE_ENFORCE_\w+", source.text)
        self.macros = {*self.glog_names, *self.target.macros, *ENFORCES, *other_enforces}
        self.macros |= TORCH.checks
        # Of those macros, and of the namespace of Paddle's error types.
        self.places = self._occurrences(self.macros | {"errors"})
        self.calls = [place for place in self.places if self._is_call(place)]

    @cached_property
    def checks(self) -> list[Occurrence]:
        """The calls of glog's macros."""
        return [call for call in self.calls if call.tokens.words[call.at] in self.glog_names]

    @cached_property
    def opaque_macros(self) -> frozenset[str]:
        """The file's macros that stand for more than a constant."""
        bodies = self.definitions.items()
        return frozenset(name for name, body in bodies if not _CONSTANT.fullmatch(body))

    @cached_property
    def imbalance(self) -> FileError | None:
        """Set if the file's quotes, comments, braces or `#if`s do not match."""
        tokens = self.tokens
        for at in tokens.indices(['"']):
            if not self.branch_at(at).is_dead:
                return self.unbalanced("this string never ends", tokens.start(at))
        for start, end in tokens.comments_before(len(tokens.words) - 1):
            comment = tokens.text[start:end]
            if comment.startswith("/*") and not comment[2:].endswith("*/"):
                return self.unbalanced("this comment never ends", start)
        if found := self.nesting.imbalance:
            return self.unbalanced(found.cause, tokens.start(found.at))
        return None

    def unbalanced(self, cause: str, offset: int) -> FileError:
        return FileError(f"cannot parse: unbalanced C++: {cause}", self.source.line(offset))

    def _occurrences(self, words: set[str]) -> list[Occurrence]:
        """In the code and in the bodies of macros, in the order of the text."""
        found = [
            Occurrence(self.tokens, at, self.nesting.braces_around(at), self.branch_at(at))
            for at in self.tokens.indices(words)
        ]
        for directive in self.directives:
            if directive.keyword == "define" and _MAY_HOLD_SITES.search(directive.rest):
                tokens = self.tokens.inside(directive.at)
                macro, nesting = read_macro(tokens), Nesting(tokens)
                found += [
                    Occurrence(tokens, at, nesting.braces_around(at), directive.branch, macro)
                    for at in tokens.indices(words)
                    if at >= macro.body
                ]
        return sorted(found, key=lambda place: place.tokens.ends[place.at])

    def _is_call(self, place: Occurrence) -> bool:
        words, at = place.tokens.words, place.at
        if words[at] not in self.macros or words[at + 1] != "(":
            return False
        if words[at - 1] in (".", "->", "::", "##", "#"):
            return False
        if self.glog_names.get(words[at]) in LOGS:
            return words[at + 2] in ("FATAL", "DFATAL", "QFATAL") and words[at + 3] in (",", ")")
        return True


class CppSite:
    """One call of a macro, up to the `;` of its statement if it has one.

        CHECK(n > 0) << "why";
        ^place.at  ^closing  ^stop, semicolon, last

    Those are indices of tokens. `start` and `end` are the offsets of the whole in the text.
    """

    def __init__(
        self, file: CppFile, place: Occurrence, closing: int, outer: "CppSite | None"
    ) -> None:
        self.file = file
        self.place = place
        self.tokens = place.tokens
        self.spelling = self.tokens.words[place.at]
        self.is_glog = self.spelling in file.glog_names
        # Without its prefix: CHECK for ABSL_CHECK.
        self.name = file.glog_names.get(self.spelling, self.spelling)
        # The macros to write here.
        self.target = file.target if self.is_glog else PADDLE
        # What stands between its parentheses, and the index of the closing one.
        self.inside = expression(self.tokens, place.at + 2, closing)
        self.closing = closing
        # Where the statement stops, if nothing but streamed values stands between there and the
        # call: at its `;`, or at the end of a `#define`.
        self.stop = _stop(self.tokens, closing + 1, self.is_glog, place.macro is not None)
        self.semicolon = self.stop if self.stop and self.tokens.words[self.stop] else None
        self.last = self.semicolon or (self.stop - 1 if self.stop else closing)
        self.start = self.tokens.start(place.at)
        self.end = self.tokens.ends[self.last]
        self.is_nested = outer is not None and self.start < outer.end
        # The code whose type a rule wanted to know.
        self.asked: dict[str, None] = {}

    @property
    def words(self) -> list[str]:
        """Those of its statement, without the `;`."""
        return self.tokens.words[self.place.at : self.last]

    @property
    def holds_directive(self) -> bool:
        has_hash = "#" in self.tokens.text[self.start : self.end]
        return has_hash and not self.place.macro and any(word[0] == "#" for word in self.words)

    @property
    def comments(self) -> list[str]:
        """Those inside its statement."""
        text = self.tokens.text
        if "/" not in text[self.start : self.end]:
            return []
        gaps = map(self.tokens.comments_before, range(self.place.at + 1, self.last + 1))
        return [text[start:end] for spans in gaps for start, end in spans]

    def compiled_traits(self, expr: Expr) -> Traits | None:
        """What the user's compiler says of an expression's type here, if it was asked."""
        context = self.file.context
        if not context.settings.ask_compiler or self.place.macro:
            return None
        self.asked[expr.flat] = None
        return context.evidence.types.get(self.start, {}).get(expr.flat)


def find_sites(file: CppFile) -> Iterator[CppSite]:
    outer = None
    for place in file.calls:
        closing = place.tokens.partner(place.at + 1)
        if closing is None and (place.macro or place.branch.is_dead):
            continue
        if closing is None:
            raise file.unbalanced("this call is never closed", place.tokens.start(place.at))
        site = CppSite(file, place, closing, outer)
        # Formats are read without their surroundings, so only a rewrite needs the file to balance.
        if site.is_glog and file.imbalance:
            raise file.imbalance
        if not site.is_nested:
            outer = site
        yield site


def _stop(tokens: Tokens, index: int, is_stream: bool, is_in_macro: bool) -> int | None:
    words = tokens.words
    stops = (";", "") if is_in_macro and is_stream else (";",)
    if words[index] not in stops and not (is_stream and words[index].startswith(("<<", "#"))):
        return None
    stop = tokens.next_of(index, ";")
    return stop if words[stop] in stops else None
