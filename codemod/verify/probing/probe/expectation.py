"""Whether a failure is one that the test wants."""

from __future__ import annotations

import ast
import linecache
from typing import Any

_RUNNERS = ("_pytest", "pluggy", "unittest", "numpy.testing")


def is_meant(frame: Any) -> bool:
    """Whether a caller counts on the assertion to fail."""
    while frame := frame.f_back:
        if not str(frame.f_globals.get("__name__")).startswith(_RUNNERS):
            if _expects_failure(frame):
                return True
            continue
        item, outcome = frame.f_locals.get("item"), frame.f_locals.get("outcome")
        is_marked = hasattr(item, "get_closest_marker") and item.get_closest_marker("xfail")
        if (
            is_marked
            or getattr(outcome, "expecting_failure", False)
            or "raises" in frame.f_code.co_name.lower()
        ):
            return True
    return False


def _expects_failure(frame: Any) -> bool:
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return False
    for node in ast.walk(tree):
        if isinstance(node, (ast.With, ast.Try)) and node.body[0].lineno <= frame.f_lineno <= (
            node.body[-1].end_lineno or 0
        ):
            managers = [item.context_expr for item in getattr(node, "items", ())]
            # A parameter may hold what `pytest.raises` returned.
            held = [
                type(frame.f_locals.get(m.id)).__name__ for m in managers if isinstance(m, ast.Name)
            ]
            caught = [handler.type for handler in getattr(node, "handlers", ()) if handler.type]
            words = " ".join([*held, *map(ast.dump, managers + caught)]).lower()
            if "raises" in words or "assertionerror" in words:
                return True
    return False
