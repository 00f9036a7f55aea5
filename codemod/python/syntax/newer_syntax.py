"""Files in syntax newer than this interpreter, which LibCST reads and `ast` does not.

LibCST locates the new constructs. Each is then overwritten with old syntax of the same extent,
so that `ast` gives a tree whose positions hold for the real text.
"""

import ast
import re
from collections.abc import Callable

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from codemod.core import NEWLINE, Edit, FileError, splice
from codemod.core.processes import Died, isolated
from codemod.core.source import line_starts
from codemod.python.syntax.lexical import COMMENT, STRING
from codemod.python.syntax.nodes import parse

_TOO_DEEP = "nested too deeply to parse"
_STRING_OR_COMMENT = re.compile(rf"(?P<prefix>\b[rRtT]{{1,2}})?(?:{STRING})|{COMMENT}")
_PYTHON_2 = re.compile(r"Missing parentheses in call|leading zeros in decimal")


def parse_newer(text: str, refusal: SyntaxError) -> ast.Module:
    """The tree of a text that `ast` has refused, or a FileError that names the real fault."""
    first_error = FileError(f"cannot parse: {refusal.msg}", refusal.lineno)
    if _PYTHON_2.search(first_error.cause):
        raise FileError(f"{first_error.cause} (this looks like Python 2)", first_error.line)
    if "too many" in first_error.cause:
        raise FileError(_TOO_DEEP, first_error.line)
    try:
        # LibCST's parser overflows the native stack on deep input, which no handler catches.
        return parse(isolated(_in_old_syntax, text))
    except (Died, RecursionError) as error:
        raise FileError(_TOO_DEEP) from error
    except SyntaxError as error:
        raise FileError(f"cannot parse: {error.msg}", error.lineno) from error
    except FileError as error:
        # `ast` words it better, but may have stopped at newer syntax well above the fault.
        is_later = (error.line or 0) > (first_error.line or 0) + 2
        is_vague = first_error.cause.endswith(("invalid syntax", "expected '('"))
        raise (error if is_later and is_vague else first_error) from None


def _in_old_syntax(text: str) -> str:
    """`def f[T](x): ...` -> `def f   (x): ...`"""
    text = _STRING_OR_COMMENT.sub(_without_template_prefix, text)
    try:
        module = cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        raise FileError("cannot parse: invalid syntax", error.raw_line) from None
    except cst.CSTValidationError as error:
        raise FileError(f"cannot parse: {error}") from None
    finder = _NewSyntax(text)
    MetadataWrapper(module, unsafe_skip_copy=True).visit(finder)
    return splice(text, finder.edits)


def _without_template_prefix(found: re.Match[str]) -> str:
    """`t"a{b}"` -> `f"a{b}"`. Not every LibCST reads a t-string, and none reads two in a row."""
    prefix = found["prefix"] or ""
    return prefix.lower().replace("t", "f") + found[0].removeprefix(prefix)


class _NewSyntax(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = line_starts(text)
        self.edits: list[Edit] = []

    def visit_TypeParameters(self, node: cst.TypeParameters) -> bool:
        start, end = self._span(node.lbracket)[0], self._span(node.rbracket)[1]
        self._overwrite(start, end, lambda old: _filled(old, "", ""))
        return False

    def visit_TypeAlias(self, node: cst.TypeAlias) -> bool:
        start = self._span(node)[0]
        last_part = (node.value, *node.value.rpar)[-1]
        end = self._span(last_part)[1]
        self._overwrite(start, end, lambda old: _filled(old, "(", ")"))
        return False

    def visit_FormattedString(self, node: cst.FormattedString) -> bool:
        self._overwrite(*self._span(node), _old_string)
        return False

    def visit_ExceptHandler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
        if isinstance(node.type, cst.Tuple) and not node.type.lpar and not node.name:
            # `except A, B:` reads as `except A| B:`, which names the same types.
            self._overwrite(*self._span(node.type), lambda old: old.replace(",", "|"))

    def visit_ExceptStarHandler(self, node: cst.ExceptStarHandler) -> None:
        self.visit_ExceptHandler(node)

    def _span(self, node: cst.CSTNode) -> tuple[int, int]:
        span = self.get_metadata(PositionProvider, node)
        start = self._line_starts[span.start.line - 1] + span.start.column
        end = self._line_starts[span.end.line - 1] + span.end.column
        return start, end

    def _overwrite(self, start: int, end: int, respell: Callable[[str], str]) -> None:
        self.edits.append(Edit(start, end, respell(self._text[start:end])))


def _old_string(old: str) -> str:
    """An f-string that this interpreter reads, in place of a newer one."""
    try:
        parse(old)
    except SyntaxError:
        # A call stands for the unread fields, so that nothing takes them for harmless.
        return _filled(old, 'f"{_()}', '"')
    return old


def _filled(old: str, opening: str, closing: str) -> str:
    """Blanks between two marks, with as many lines as `old` and a last line as long in bytes."""
    *lines, last = NEWLINE.split(old)
    if not lines:
        return opening.ljust(len(last.encode()) - len(closing)) + closing
    return opening + "\\\n" * len(lines) + closing.rjust(len(last.encode()))
