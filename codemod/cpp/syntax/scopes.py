"""What surrounds each place in a file: braces, `#if` branches and macro definitions."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemod.core.lazy import lazy
from codemod.cpp.syntax.tokens import Tokens

_DIRECTIVE = re.compile(r"#(?>(?:\s|\\|/\*.*?\*/)*)(\w*)\s*((?s:.*))")
_NEVER = re.compile(r"\(?(?:0|false)\)?\s*(?:/[/*]|$)")
_ALWAYS = re.compile(r"\(?(?:1|true)\)?\s*(?:/[/*]|$)")
_PUSH = re.compile(r"\bpush\b|^pack\s*\(\s*\d")
_POP = re.compile(r"\bpop\b|^pack\s*\(\s*\)")
_MAY_HOLD_SITES = re.compile("CHECK|LOG|PADDLE_|errors")
_DEVICE_PASS = re.compile(r"__CUDA_ARCH__|__HIP_DEVICE_COMPILE__")


class Scope:
    """A pair of braces."""

    def __init__(self, tokens: Tokens, opening: int, parent: "Scope | None") -> None:
        self.tokens = tokens
        self.opening = opening
        self.parent = parent
        self.closing: int | None = None

    @lazy
    def header(self) -> list[str]:
        return header_before(self.tokens, self.opening)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Branch(NamedTuple):
    """What the `#if`s around a place say of it. An include guard does not count."""

    is_conditional: bool = False
    is_dead: bool = False
    is_device: bool = False


class Macro(NamedTuple):
    name: str
    parameters: frozenset[str]
    # The index of the first token of its body.
    body: int


class Place(NamedTuple):
    tokens: Tokens
    at: int
    scope: Scope | None
    branch: Branch
    macro: Macro | None = None


class Directive(NamedTuple):
    keyword: str
    rest: str
    start: int
    end: int
    # Whether the place after it is outside all braces, conditions and pushed pragmas.
    is_at_top: bool
    follows_code: bool


class _Conditional:
    def __init__(self, scope: Scope | None, branch: Branch, start: int) -> None:
        self.scope = scope
        self.branch = branch
        self.start = start
        self.rest = branch._replace(is_conditional=True)
        # The scopes that its taken branches leave open.
        self.endings: list[Scope | None] = []
        self.is_taken = True

    def enter(self, keyword: str, test: str) -> Branch:
        branch = self.rest
        is_negated = keyword.endswith("ndef") or test.startswith("!")
        if _DEVICE_PASS.search(test):
            # A test of the version, or a compound one, may hold on the device in any branch.
            is_simple = not re.search(r"[<>=&|]", test)
            self.rest = branch._replace(is_device=branch.is_device or is_negated or not is_simple)
            return branch._replace(is_device=branch.is_device or not is_negated or not is_simple)
        self.rest = branch._replace(is_dead=branch.is_dead or bool(_ALWAYS.match(test)))
        return branch._replace(is_dead=branch.is_dead or bool(_NEVER.match(test)))


class Outline:
    """One walk over a file: the places of the wanted words, the directives, and any imbalance."""

    def __init__(self, tokens: Tokens, wanted: Collection[str]) -> None:
        self.places: list[Place] = []
        self.directives: list[Directive] = []
        # The cause, and its offset.
        self.imbalance: tuple[str, int] | None = None
        self._tokens = tokens
        self._wanted = wanted
        self._scope: Scope | None = None
        self._branch = Branch()
        self._conditionals: list[_Conditional] = []
        self._assumed: dict[str, bool] = {}
        self._pushed = 0
        self._first_code = next(i for i, word in enumerate(tokens.words) if word[:1] != "#")
        self._walk()

    def _walk(self) -> None:
        tokens, wanted = self._tokens, self._wanted
        notable = [word for word in tokens.uses if word in wanted or word[:1] in ("#", "{", "}")]
        for index in tokens.indices([*notable, '"']):
            word = tokens.words[index]
            if word == "{":
                self._scope = Scope(tokens, index, self._scope)
            elif word == "}":
                if self._scope:
                    self._scope.closing, self._scope = index, self._scope.parent
                elif all(conditional.is_taken for conditional in self._conditionals):
                    self._complain("this } closes nothing", tokens.start(index))
            elif word in wanted:
                self.places.append(Place(tokens, index, self._scope, self._branch))
            elif word[:1] == "#":
                self._directive(index)
            elif word == '"' and not self._branch.is_dead:
                self._complain("this string never ends", tokens.start(index))
        for start, end in tokens.comments_before(len(tokens.words) - 1):
            comment = tokens.text[start:end]
            if comment.startswith("/*") and not comment[2:].endswith("*/"):
                self._complain("this comment never ends", start)
        if self._conditionals:
            self._complain("this #if has no #endif", self._conditionals[-1].start)
        if self._scope:
            self._complain("this { is never closed", tokens.start(self._scope.opening))

    def _complain(self, cause: str, offset: int) -> None:
        self.imbalance = self.imbalance or (cause, offset)

    def _directive(self, index: int) -> None:
        start = self._tokens.start(index)
        keyword, rest = read_directive(self._tokens.words[index])
        if keyword in ("if", "ifdef", "ifndef"):
            self._conditionals.append(conditional := _Conditional(self._scope, self._branch, start))
            if not self._is_guard(index):
                self._enter(conditional, keyword, rest)
        elif keyword in ("elif", "elifdef", "elifndef", "else", "endif"):
            self._end_branch(keyword, rest, start)
        elif keyword == "define" and _MAY_HOLD_SITES.search(rest):
            self._macro(self._tokens.inside(index))
        elif keyword == "pragma":
            self._pushed += bool(_PUSH.search(rest)) - bool(_POP.search(rest) and self._pushed)
        is_at_top = not (self._scope or self._branch.is_conditional or self._pushed)
        end, follows_code = self._tokens.ends[index], index > self._first_code
        self.directives.append(Directive(keyword, rest, start, end, is_at_top, follows_code))

    def _end_branch(self, keyword: str, test: str, start: int) -> None:
        if not self._conditionals:
            self._complain(f"this #{keyword} has no #if", start)
            return
        conditional = self._conditionals[-1]
        conditional.endings += [self._scope] if conditional.is_taken else []
        if keyword == "endif":
            # Branches may each open a brace that one `}` closes, so only one of them counts.
            self._scope = (*conditional.endings, conditional.scope)[0]
            self._branch = self._conditionals.pop().branch
        else:
            self._scope = conditional.scope
            self._enter(conditional, keyword, test)

    def _enter(self, conditional: _Conditional, keyword: str, test: str) -> None:
        """A test is taken to hold where it is first met, so a later negation of it does not."""
        self._branch = conditional.enter(keyword, test)
        subject = re.sub(r"/[/*].*|\bdefined\b|[\s()]", "", test)
        value = keyword.endswith("ndef") == subject.startswith("!")
        subject = subject.removeprefix("!")
        holds = keyword == "else" or self._assumed.setdefault(subject, value) == value
        conditional.is_taken = holds and not self._branch.is_dead

    def _is_guard(self, index: int) -> bool:
        words = self._tokens.words
        if index > self._first_code or len(self._conditionals) > 1:
            return False
        test = re.match(r"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)", words[index])
        if not (test and re.match(rf"#\s*define\s+{test[1]}\b", words[index + 1])):
            return False
        depth = 0
        for position in range(index, len(words) - 1):
            if words[position][0] == "#":
                keyword = read_directive(words[position])[0]
                depth += keyword.startswith("if") - (keyword == "endif")
                if not depth or (depth == 1 and keyword.startswith("el")):
                    return position == len(words) - 2
        return False

    def _macro(self, tokens: Tokens) -> None:
        words = tokens.words
        has_parameters = words[2:3] == ["("] and not tokens.gaps[2]
        body = (tokens.partner(2) or 1) + 1 if has_parameters else 2
        parameters = {"__VA_ARGS__" if word == "..." else word for word in words[3 : body - 1]}
        macro = Macro(words[1], frozenset(parameters - {","}), body)
        scope = None
        for index in range(body, len(words)):
            if words[index] == "{":
                scope = Scope(tokens, index, scope)
            elif words[index] == "}" and scope:
                scope.closing, scope = index, scope.parent
            elif words[index] in self._wanted:
                self.places.append(Place(tokens, index, scope, self._branch, macro))


def read_directive(word: str) -> tuple[str, str]:
    found = _DIRECTIVE.match(word)
    return (found[1], found[2]) if found else ("", "")


def header_before(tokens: Tokens, index: int) -> list[str]:
    """The words that lead up to a brace or a statement, each pair of parentheses as one word."""
    words, found = tokens.words, []
    position = index - 1
    # An item of a list starts after the comma, and a table may hold thousands.
    closing = tokens.partner(index) if words[index] == "{" else None
    is_item, angles = closing is not None and words[closing + 1] == ",", 0
    while position >= 0 and (word := words[position]) not in (";", "{", "("):
        angles += {">": 1, ">>": 2, "<": -1}.get(word, 0)
        if word == "," and is_item and angles <= 0:
            break
        # Braces in a header belong to a constructor's initialisers or to a function's try block.
        goes_on = words[position + 1] in (",", "catch")
        if word == "}" and not goes_on and not _initialises(tokens, position):
            break
        if word in (")", "}"):
            if (opening := tokens.partner(position)) is None:
                break
            word = "{}" if word == "}" else "".join(words[opening : position + 1])
            position = opening
        found.append(word)
        position -= 1
    return found[::-1]


def _initialises(tokens: Tokens, closing: int) -> bool:
    if tokens.words[closing + 1] != "{" or not (opening := tokens.partner(closing)):
        return False
    return tokens.words[opening - 1] not in (")", ";", "{", "}", "else")
