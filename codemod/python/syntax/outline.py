"""A file's tree, in which a function is parsed only when something looks into it.

Most functions have nothing to do with any site, and `ast` is the largest cost of a run. So a
pattern guesses where they are, and `ast` reads the file with a stand-in for each. A wrong guess
cannot change the tree: the function must be valid by itself, and its stand-in must turn out to be
a statement. Else `ast` reads the real text, and says what is broken.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from codemod.core import Edit, splice
from codemod.python.syntax.nodes import blocks, parse, touches
from codemod.python.syntax.parsing import is_surely_valid, parse_any

_NEXT_CODE = r"\n(?>(?:[ \t]*+(?:#.*+)?\n)*)(?P=indent)"
_GOES_ON = r"(?:[ \t]++[^#\n]|[)\]]).*+"
# The first choice is only a quicker way through the commonest lines.
_REST = rf".*+(?>(?:\n++(?P=indent){_GOES_ON}|{_NEXT_CODE}{_GOES_ON})*)"
# The bound keeps the time linear.
_DECORATORS = rf"(?P<decorators>(?:@{_REST}{_NEXT_CODE}){{,50}})"
_FUNCTION = re.compile(
    rf"\n(?<!\\\n)(?P<indent>[ \t]*+)(?P<code>{_DECORATORS}def (?P<name>\w+)\({_REST})",
    re.ASCII,
)
# A late parse steps over the lines above the function. This bound on them keeps the time linear.
_MOST_LINES_PER_CHARACTER = 64


class _Guess(NamedTuple):
    match: re.Match[str]
    # From the first decorator on.
    code: str
    first_line: int
    last_line: int
    end_column: int

    def alone(self, line: int = 2) -> str:
        """With nothing around it, on that line and in its own columns."""
        indent = self.match["indent"]
        return ("if 1:" if indent else "") + "\n" * (line - 1) + indent + self.code

    def stand_in(self) -> Edit:
        """A statement that starts and ends where the function does, as its class may."""
        breaks = self.last_line - self.first_line
        taken = 0 if breaks else len(self.match["indent"] + "pass")
        text = "pass" + "\\\n" * breaks + ";".rjust(self.end_column - taken)
        return Edit(*self.match.span("code"), text)


class _LazyFunction(ast.FunctionDef):
    """It knows its name and place. Asking for any other field parses it, but `vars` does not."""

    def __init__(self, guess: _Guess, whole: Callable[[], dict[int, ast.stmt]]) -> None:
        match, self._guess, self._whole = guess.match, guess, whole
        self.name, self.first_line = match["name"], guess.first_line
        self.lineno = self.first_line + match["decorators"].count("\n")
        self.col_offset = len(match["indent"])
        self.end_lineno, self.end_col_offset = guess.last_line, guess.end_column

    def __getattr__(self, field: str) -> Any:
        if field not in self._fields:
            raise AttributeError(field)
        try:
            (statement,) = parse(self._guess.alone(self.first_line)).body
        except SyntaxError:
            # Newer syntax takes a process to read, so that is done once for the file.
            statement = self._whole()[self.lineno]
        vars(self).update(vars(statement.body[0] if isinstance(statement, ast.If) else statement))
        return vars(self)[field]


def parse_lazily(text: str, wanted: list[int]) -> ast.Module:
    """The tree of `parse_any`. The functions on these sorted lines are parsed at once."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    guesses, whole = list(_guesses(text, wanted)), cache(partial(_functions_by_line, text))
    functions = {guess.first_line: _LazyFunction(guess, whole) for guess in guesses}
    with suppress(SyntaxError):
        tree = parse(splice(text, map(_Guess.stand_in, guesses)))
        _replace_stand_ins(tree.body, functions, list(functions))
        if not functions:
            return tree
    return parse_any(text)


def _functions_by_line(text: str) -> dict[int, ast.stmt]:
    nodes = ast.walk(parse_any(text))
    return {node.lineno: node for node in nodes if isinstance(node, ast.FunctionDef)}


def _guesses(text: str, wanted: list[int]) -> Iterator[_Guess]:
    last, position = 1, 0
    for match in _FUNCTION.finditer(text):
        code, (start, end) = match["code"], match.span("code")
        first = last + text.count("\n", position, start)
        last, position = first + code.count("\n"), end
        ending = text[text.rfind("\n", 0, end) + 1 : end].rstrip(" ")
        guess = _Guess(match, code, first, last, len(ending.encode()))
        if (
            bisect_left(wanted, first) == bisect_left(wanted, last + 1)
            and first <= len(code) * _MOST_LINES_PER_CHARACTER
            # A comment hides where the code ends.
            and "#" not in ending
            # These make indentation doubtful, and the two parsers do not judge it alike.
            and not ("\f" in code or "\t" in code)
            and is_surely_valid(guess.alone())
        ):
            yield guess


def _replace_stand_ins(
    block: list[ast.stmt], functions: dict[int, _LazyFunction], lines: list[int]
) -> None:
    """Takes each function that it has placed out of `functions`."""
    for index, statement in enumerate(block):
        if function := functions.pop(statement.lineno, None):
            block[index] = function
        elif touches(statement, lines):
            for inner in blocks(statement):
                _replace_stand_ins(inner, functions, lines)
