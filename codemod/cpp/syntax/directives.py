"""A file's preprocessor directives, and what the `#if`s say of the code after each."""

import re
from typing import NamedTuple

from codemod.cpp.syntax.tokens import Tokens

IFS = ("if", "ifdef", "ifndef")
ELSES = ("elif", "elifdef", "elifndef", "else")

_DIRECTIVE = re.compile(r"#(?>(?:\s|\\|/\*.*?\*/)*)(\w*)\s*((?s:.*))")
_NEVER = re.compile(r"\(?(?:0|false)\)?\s*(?:/[/*]|$)")
_ALWAYS = re.compile(r"\(?(?:1|true)\)?\s*(?:/[/*]|$)")
_DEVICE_PASS = re.compile(r"__CUDA_ARCH__|__HIP_DEVICE_COMPILE__")
_GUARD = re.compile(r"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)")


class Branch(NamedTuple):
    """What the `#if`s around a place say of it. An include guard does not count."""

    is_conditional: bool = False
    # Under `#if 0`.
    is_dead: bool = False
    # Compiled for a GPU.
    is_device: bool = False


class Directive(NamedTuple):
    # The index of its token.
    at: int
    # "include" and "<map>" for `#include <map>`.
    keyword: str
    rest: str
    # Of the code that follows it.
    branch: Branch = Branch()
    # For an `#if` or an `#else`: whether the braces in its branch count.
    is_taken: bool = True


class Macro(NamedTuple):
    """A `#define`."""

    name: str
    parameters: tuple[str, ...]
    # The index of the first token of its body.
    body: int


def read_directives(tokens: Tokens) -> list[Directive]:
    directives = []
    for at in tokens.indices([word for word in tokens.uses if word[:1] == "#"]):
        found = _DIRECTIVE.match(tokens.words[at])
        assert found
        directives.append(Directive(at, found[1], found[2]))
    return _with_branches(directives, _include_guard(tokens, directives))


def read_macro(tokens: Tokens) -> Macro:
    """`define MAX(a, b) a > b ? a : b` -> MAX, with the parameters a and b."""
    words = tokens.words
    body = 2
    if words[2:3] == ["("] and not tokens.gaps[2]:
        body = (tokens.partner(2) or 1) + 1
    parameters = [word.replace("...", "__VA_ARGS__") for word in words[3 : body - 1] if word != ","]
    return Macro(words[1], tuple(parameters), body)


def branch_end(directives: list[Directive]) -> Directive | None:
    """The first `#else` or `#endif` that belongs to no `#if` among these."""
    depth = 0
    for directive in directives:
        if depth == 0 and directive.keyword in (*ELSES, "endif"):
            return directive
        if directive.keyword in IFS:
            depth += 1
        elif directive.keyword == "endif":
            depth -= 1
    return None


def _include_guard(tokens: Tokens, directives: list[Directive]) -> Directive | None:
    """The `#ifndef X` before a `#define X`, if it holds all the code of the file."""
    for number, directive in enumerate(directives):
        if directive.at != number:
            break
        test = _GUARD.match(tokens.words[number])
        if test and re.match(rf"#\s*define\s+{test[1]}\b", tokens.words[number + 1]):
            end = branch_end(directives[number + 1 :])
            if end and end.at == len(tokens.words) - 2:
                return directive
    return None


def _with_branches(directives: list[Directive], guard: Directive | None) -> list[Directive]:
    found = []
    branch = Branch()
    # For each open `#if`: the branch around it, and what its next `#else` starts from.
    open_ifs: list[tuple[Branch, Branch]] = []
    assumed: dict[str, bool] = {}
    for directive in directives:
        is_taken = True
        if directive.keyword in IFS:
            open_ifs.append((branch, branch._replace(is_conditional=True)))
        if open_ifs and directive.keyword == "endif":
            branch, _ = open_ifs.pop()
        elif open_ifs and directive.keyword in IFS + ELSES and directive is not guard:
            outer, remaining = open_ifs.pop()
            branch, remaining = _divided(remaining, directive)
            open_ifs.append((outer, remaining))
            is_taken = _is_assumed_true(directive, assumed) and not branch.is_dead
        found.append(Directive(directive.at, directive.keyword, directive.rest, branch, is_taken))
    return found


def _divided(branch: Branch, directive: Directive) -> tuple[Branch, Branch]:
    """The branch where the directive's test holds, and the one where it does not."""
    test = directive.rest
    if _DEVICE_PASS.search(test):
        # Which branch runs on the device is not worked out.
        return branch._replace(is_device=True), branch._replace(is_device=True)
    if _NEVER.match(test):
        return branch._replace(is_dead=True), branch
    if _ALWAYS.match(test):
        return branch, branch._replace(is_dead=True)
    return branch, branch


def _is_assumed_true(directive: Directive, assumed: dict[str, bool]) -> bool:
    """A test is taken to hold where it is first met, so a later negation of it does not."""
    if directive.keyword == "else":
        return True
    subject = re.sub(r"/[/*].*|\bdefined\b|[\s()]", "", directive.rest)
    wanted = directive.keyword.endswith("ndef") == subject.startswith("!")
    return assumed.setdefault(subject.removeprefix("!"), wanted) == wanted
