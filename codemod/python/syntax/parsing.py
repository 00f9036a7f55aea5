"""Text -> tree, in any version of the language."""

import ast

import ast_serialize

from codemod.core import FileError
from codemod.python.syntax.nodes import parse

# A longer text could overflow the stack of mypy's parser.
_LONGEST = 20_000


def is_surely_valid(text: str) -> bool:
    """Asks mypy's parser, which takes a tenth of the time that `ast` does."""
    if len(text) > _LONGEST:
        return False
    _, errors, *_ = ast_serialize.parse("text.py", text, skip_function_bodies=True)
    return not errors


def parse_any(text: str) -> ast.Module:
    try:
        return parse(text)
    except SyntaxError as error:
        from codemod.python.syntax.newer_syntax import parse_newer

        return parse_newer(text, error)


def statement_error(statement: str) -> str | None:
    try:
        parse_any(statement)
    except FileError as error:
        return error.cause
    except ValueError as error:
        return str(error)
    return None
