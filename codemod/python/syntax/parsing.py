"""Text -> tree, in this interpreter's syntax or a newer one."""

import ast

from codemod.core import FileError
from codemod.python.syntax.nodes import parse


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
