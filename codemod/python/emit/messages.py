"""An assertion's message -> the argument that carries it to the new assertion."""

import ast
import re

from codemod.core import Leave, Reason, names
from codemod.python.emit.layout import CallArgument
from codemod.python.facts.effects import may_have_effects
from codemod.python.facts.messages import is_harmless, is_text
from codemod.python.libraries import Replacement
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.lexical import STRING
from codemod.python.syntax.nodes import is_constant, last_name, same
from codemod.python.syntax.sites import Site

LAZY_MESSAGE = Reason(
    "the new message is computed even when the check passes, and this one could fail or have "
    "effects",
    "simplify it or drop it, since the new assertion prints the values",
)
MESSAGE_EFFECTS = Reason(
    "the message may have effects, and would be computed at another moment",
    "assign it to a name first",
)
NO_LAMBDA = Reason(
    "the message must go into a lambda, where only an ordinary string or f-string can",
    "make it one that holds only text and names, or drop it",
)
CALLABLE_MESSAGE = Reason(
    "assert_ calls a message that is callable, and err_msg does not", "make it a str"
)
SHADOWED_STR = Reason("err_msg must be a str, and `str` is rebound here", "make the message a str")
NO_KEYWORD = Reason("the helper's table names no keyword for a message", "add its `message` key")

# Their result depends on the function in which they are called.
_READING_THEIR_SCOPE = names("locals vars super dir eval")
_PIECE = re.compile(rf"([A-Za-z]*)({STRING})")


def message_for(
    site: Site, comparison: Comparison, replacement: Replacement
) -> CallArgument | None:
    keyword, assertion = replacement.message_keyword, site.assertion
    if assertion is None:
        # A library's assertion has its message among its options.
        return None
    message, is_lazy = assertion.message, assertion.is_keyword
    if message is None or is_constant(message, True) or is_constant(message, None):
        return None
    if assertion.calls_message and not _is_data(site, comparison, message):
        raise Leave(CALLABLE_MESSAGE)
    if not keyword:
        raise Leave(NO_KEYWORD)
    # The old message was computed in every case, and mostly after the comparison.
    is_moved = site.file.start(message) < site.file.start(comparison.node)
    parts = (message, comparison.node) if is_moved else (message,)
    if not is_lazy and any(may_have_effects(part, site.scope) for part in parts):
        raise Leave(MESSAGE_EFFECTS)
    if replacement.message_is_function:
        return _before_report(site, keyword, message)
    if is_lazy and not is_harmless(site, message):
        raise Leave(LAZY_MESSAGE)
    return CallArgument(keyword, message, _as_text(site, message))


def _is_data(site: Site, comparison: Comparison, message: ast.expr) -> bool:
    """Whether it is certainly no function."""
    is_operand = any(same(message, operand) for operand in comparison.operands)
    return is_operand or isinstance(message, ast.Tuple | ast.BinOp) or is_text(message, site.scope)


def _as_text(site: Site, message: ast.expr) -> tuple[str, str]:
    if is_text(message, site.scope):
        return "", ""
    if site.scope.lookup("str"):
        raise Leave(SHADOWED_STR)
    return "str(", ")"


def _before_report(site: Site, keyword: str, message: ast.expr) -> CallArgument:
    """A function that puts the message above the assertion's own report.

    "no match" -> lambda m: f"no match\\n{m}"
    """
    is_literal = isinstance(message, ast.Constant | ast.JoinedStr) and is_text(message)
    in_class = isinstance(site.scope.node, ast.ClassDef)
    if not is_literal or in_class or any(map(_depends_on_scope, ast.walk(message))):
        raise Leave(NO_LAMBDA)
    code = site.file.text(message)
    used = {node.id for node in ast.walk(message) if isinstance(node, ast.Name)}
    name = "report" if "m" in used else "m"
    while name in used:
        name += "_"
    head = f"lambda {name}: "
    *_, last = _PIECE.finditer(code)
    has_several_lines = "\n" in code[: last.start()]
    around = (f"{head}(", ")") if has_several_lines else (head, "")
    return CallArgument(keyword, message, around, _with_field(code, last, rf"\n{{{name}}}"))


def _depends_on_scope(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node.func) in _READING_THEIR_SCOPE
    return isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom)


def _with_field(code: str, last: re.Match[str], field: str) -> str:
    """`"a {b}"` -> `f"a {{b}}<field>"`. `last` is the last of its adjacent literals."""
    prefix, literal = last.groups()
    if last.end() != len(code) or prefix not in ("", "f") or "\\N" in literal:
        raise Leave(NO_LAMBDA)
    quote = literal[:3] if literal[:3] in ('"""', "'''") else literal[0]
    inside = literal[len(quote) : -len(quote)]
    if not prefix:
        inside = inside.replace("{", "{{").replace("}", "}}")
    return f"{code[: last.start()]}f{quote}{inside}{field}{quote}"
