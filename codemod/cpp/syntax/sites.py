"""Find the calls of the macros that the rules know, each with its surroundings."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

from codemod.core import Context, FileError, Notice, Source
from codemod.core.lazy import lazy
from codemod.core.questions import Traits
from codemod.cpp.families import ENFORCES, GLOG, LOGS, PADDLE, glog_names, target
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.scopes import Outline, Place, Scope
from codemod.cpp.syntax.tokens import CLOSING, OPENING, Tokens

OWN_CHECK = (
    "defines its own CHECK macros, so it is left; other files are taken "
    "to use glog's, so exclude those that use these"
)
# What follows a macro's name where it is called.
CALLED = r"[\s\\]*+(?:\(|/[*/])"
_TEST_FRAMEWORK = re.compile(r"""[<"](?:.*/)?(?:doctest\w*\.h|catch(?:_\w+)?\.hpp|catch2/.*)[>"]""")


Key = ParamSpec("Key")
Fact = TypeVar("Fact")


class File:
    def __init__(self, source: Source, context: Context) -> None:
        self.source = source
        self.context = context
        self.tokens = Tokens(source.text)
        self.declarations = Declarations(self.tokens)
        others = re.findall(r"PADDLE_ENFORCE_\w+", source.text)
        self.target = target(context.settings)
        self.glog_names = glog_names(context.settings)
        self.macros = {*self.glog_names, *self.target.macros, *ENFORCES, *others}
        self.outline = Outline(self.tokens, self.macros | {"errors"})
        self.calls = [place for place in self.outline.places if self._is_call(place)]
        self.facts: dict[object, Any] = {}

    @lazy
    def definitions(self) -> dict[str, str]:
        """The macros that the file defines, each with the text after its name."""
        defines = (d.rest for d in self.outline.directives if d.keyword == "define")
        return {
            found[1]: found[2] for rest in defines if (found := re.match(r"(?s)(\w+)(.*)", rest))
        }

    @lazy
    def opaque_macros(self) -> frozenset[str]:
        """Those of them that stand for more than a constant."""
        constant = re.compile(r"""\s+\(?(?:-?[\w.]+|"[^"]*")\)?\s*(?:/[/*].*)?""")
        return frozenset(n for n, body in self.definitions.items() if not constant.fullmatch(body))

    @lazy
    def own_check(self) -> str | None:
        return min(GLOG.checks & self.definitions.keys(), default=None)

    @lazy
    def defines_macros(self) -> bool:
        """Whether it is the home of macros that are read or written."""
        prefixed = (spelled for spelled, name in self.glog_names.items() if spelled != name)
        known = {*GLOG.checks, *prefixed, *self.target.macros}
        return not known.isdisjoint(self.definitions)

    @lazy
    def uses_test_framework(self) -> bool:
        includes = (d.rest for d in self.outline.directives if d.keyword == "include")
        return any(map(_TEST_FRAMEWORK.match, includes))

    def _is_call(self, place: Place) -> bool:
        words, at = place.tokens.words, place.at
        is_macro = words[at] in self.macros and words[at - 1] not in (".", "->", "::", "##", "#")
        if not is_macro or words[at + 1] != "(":
            return False
        is_log = self.glog_names.get(words[at]) in LOGS
        return not is_log or words[at + 2] in ("FATAL", "DFATAL", "QFATAL")


def per_file(
    compute: Callable[Concatenate[File, Key], Fact],
) -> Callable[Concatenate[File, Key], Fact]:
    """Works a fact out once for each file and arguments."""

    def remembered(file: File, /, *key: Key.args, **options: Key.kwargs) -> Fact:
        if (compute, key) not in file.facts:
            file.facts[compute, key] = compute(file, *key, **options)
        fact: Fact = file.facts[compute, key]
        return fact

    return remembered


class Site:
    def __init__(self, file: File, place: Place, closing: int, outer: "Site | None") -> None:
        self.file = file
        self.place = place
        self.tokens = tokens = place.tokens
        self.spelling = tokens.words[place.at]
        self.is_glog = self.spelling in file.glog_names
        # Without its prefix.
        self.name = file.glog_names.get(self.spelling, self.spelling)
        # The macros to write here.
        self.target = file.target if self.is_glog else PADDLE
        self.inside = Expr(tokens, place.at + 2, closing)
        self.closing = closing
        # The `;`, if nothing but streamed values stands between it and the call.
        self.semicolon = _semicolon(tokens, closing + 1, self.is_glog)
        self.last = self.semicolon or closing
        self.start = tokens.start(place.at)
        self.end = tokens.ends[self.last]
        self.is_nested = outer is not None and self.start < outer.end
        # The code whose type a rule wanted to know.
        self.asked: dict[str, None] = {}
        self.known_traits: dict[Expr, Traits | None] = {}

    @lazy
    def scopes(self) -> list[Scope]:
        """Innermost first."""
        return list(self.place.scope.outwards()) if self.place.scope else []

    def compiled_traits(self, expr: Expr) -> Traits | None:
        """What the user's compiler says of an expression's type here, if it was asked."""
        if not self.file.context.settings.ask_compiler or self.place.macro:
            return None
        self.asked[expr.flat] = None
        return self.file.context.evidence.types.get(self.start, {}).get(expr.flat)


def find_sites(file: File) -> Iterator[Site]:
    source, context = file.source, file.context
    if file.own_check and any(file.own_check in trigger.words for trigger in context.triggers):
        context.warnings.append(Notice(source.path, OWN_CHECK))
    outer = None
    for place in file.calls:
        closing = place.tokens.partner(place.at + 1)
        if closing is None and (place.macro or place.branch.is_dead):
            continue
        if closing is None or (not file.declarations.is_balanced and _runs_on(place, closing)):
            line = source.line(place.tokens.start(place.at))
            raise FileError(
                "cannot parse: unbalanced C++: the brackets of this call do not match", line
            )
        site = Site(file, place, closing, outer)
        # Formats are read without scopes, so only a rewrite needs the braces to balance.
        if file.outline.imbalance and site.is_glog:
            cause, offset = file.outline.imbalance
            raise FileError(f"cannot parse: unbalanced C++: {cause}", source.line(offset))
        outer = outer if site.is_nested else site
        yield site


def _runs_on(place: Place, closing: int) -> bool:
    """Whether the parenthesis that seems to close the call belongs to something else."""
    inside = place.tokens.words[place.at + 2 : closing]
    is_balanced = all(inside.count(first) == inside.count(last) for first, last in CLOSING.items())
    is_excused = place.macro or place.branch.is_dead or any(word[0] == "#" for word in inside)
    return not is_balanced and not is_excused


def _semicolon(tokens: Tokens, index: int, is_stream: bool) -> int | None:
    words = tokens.words
    if words[index] != ";" and not (is_stream and words[index].startswith(("<<", "#"))):
        return None
    while (word := words[index]) != ";":
        index = (tokens.partner(index) or 0) if word in CLOSING else index
        if not word or word in OPENING or not index:
            return None
        index += 1
    return index
