"""An assertion's message -> the argument that carries it to the new assertion."""

import ast
import re

from codemod.core import Leave
from codemod.python.emit.layout import Value
from codemod.python.facts.effects import is_effect, may_have_effects
from codemod.python.facts.messages import is_harmless, is_text, only_prints
from codemod.python.facts.values import Data
from codemod.python.facts.walk import value_of
from codemod.python.libraries import Twin
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.lexical import STRING
from codemod.python.syntax.nodes import is_constant, same
from codemod.python.syntax.sites import Site

LAZY_MESSAGE = (
    "the new message is computed even when the check passes, and this one could fail or have "
    "effects; simplify it or drop it, since the new assertion prints the values"
)
MESSAGE_EFFECTS = (
    "the message may have effects, and would be computed at another moment; "
    "assign it to a name first"
)
CALLABLE_MESSAGE = "assert_ calls a message that is callable, and err_msg does not; make it a str"
SHADOWED_STR = "err_msg must be a str, and `str` is rebound here; make the message a str"
NO_KEYWORD = "the helper's table names no keyword for a message; add its `message` key"

_PIECE = re.compile(rf"([A-Za-z]*)({STRING})")


def message_for(site: Site, comparison: Comparison, twin: Twin) -> Value | None:
    assert site.assertion
    message, is_lazy = site.assertion.message, site.assertion.is_keyword
    if message is None or is_constant(message, True) or is_constant(message, None):
        return None
    if site.assertion.calls_message:
        message, is_lazy = _called(site, comparison, message)
    if site.file.context.settings.concise and only_prints(message, comparison.operands):
        return None
    if not twin.message_keyword:
        raise Leave(NO_KEYWORD)
    if not is_lazy and _effects_matter(site, comparison, message, twin):
        raise Leave(MESSAGE_EFFECTS)
    if twin.message_is_function:
        return _before_report(site, twin.message_keyword, message)
    evaluated = [*comparison.operands, *comparison.options.values()]
    if is_lazy and not is_harmless(site, message, evaluated):
        raise Leave(LAZY_MESSAGE)
    return Value(twin.message_keyword, message, _as_text(site, message))


def _called(site: Site, comparison: Comparison, message: ast.expr) -> tuple[ast.expr, bool]:
    """What a message that may be callable yields, and whether it does so only on failure."""
    if isinstance(message, ast.Lambda) and not list(ast.iter_child_nodes(message.args)):
        return message.body, True
    is_operand = any(same(message, operand) for operand in comparison.operands)
    is_data = is_operand or isinstance(message, ast.Tuple | ast.List | ast.BinOp)
    if not (is_data or is_text(message, site)) and Data.UNKNOWN in value_of(site, message).data:
        raise Leave(CALLABLE_MESSAGE)
    return message, False


def _effects_matter(site: Site, comparison: Comparison, message: ast.expr, twin: Twin) -> bool:
    """The old message was computed after the comparison, and in every case."""
    if site.file.start(message) < site.file.start(comparison.node):
        return any(may_have_effects(part, site.scope) for part in (message, comparison.node))
    effects = [node for node in ast.walk(message) if is_effect(node, site.scope)]
    touched = _names_in(*effects) - {"self"}
    return bool(effects) and (
        twin.message_is_function or not touched.isdisjoint(_names_in(*comparison.operands))
    )


def _names_in(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _as_text(site: Site, message: ast.expr) -> tuple[str, str]:
    if is_text(message, site):
        return "", ""
    if site.scope.lookup("str"):
        raise Leave(SHADOWED_STR)
    return "str(", ")"


def _before_report(site: Site, keyword: str, message: ast.expr) -> Value:
    """A function that puts the message above the assertion's own report."""
    unfit = (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
    if any(isinstance(node, unfit) for node in ast.walk(message)):
        raise Leave(MESSAGE_EFFECTS)
    code = site.file.text(message)
    used = _names_in(message)
    name = next(n for n in ("m", "report", "_" * len(code) + "m") if n not in used)
    head, field = f"lambda {name}: ", rf"\n{{{name}}}"
    if isinstance(message, ast.Constant | ast.JoinedStr) and is_text(message, site):
        last = list(_PIECE.finditer(code))[-1]
        prefix, literal = last.groups()
        if last.end() == len(code) and prefix in ("", "f") and "\\N" not in literal:
            quote = literal[:3] if literal[:3] in ('"""', "'''") else literal[0]
            inside = literal[len(quote) : -len(quote)]
            inside = inside if prefix else inside.replace("{", "{{").replace("}", "}}")
            joined = f"{code[: last.start()]}f{quote}{inside}{field}{quote}"
            around = (f"{head}(", ")") if "\n" in code[: last.start()] else (head, "")
            return Value(keyword, message, around, joined)
    if re.fullmatch(r"[\w.\[\](), -]+", flat := ast.unparse(message)) and "#" not in code:
        return Value(keyword, message, (head, ""), f'f"{{{flat}}}{field}"')
    before, after = _as_text(site, message)
    return Value(keyword, message, (head + before, f'{after} + f"{field}"'))
