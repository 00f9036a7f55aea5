"""Text -> tree, in any version of the language."""

import ast

from codemod.core import FileError
from codemod.python.syntax.nodes import parse


def parse_any(text: str) -> ast.Module:
    """Raises FileError for text that no version of Python 3 reads."""
    try:
        return parse(text)
    except SyntaxError as error:
        from codemod.python.syntax.newer_syntax import parse_newer

        return parse_newer(text, error)


def statement_error(statement: str) -> str | None:
    """`x = = 1` -> "cannot parse: invalid syntax"; None for valid code."""
    try:
        parse_any(statement)
    except FileError as error:
        return error.cause
    except ValueError as error:
        return str(error)
    return None
