"""Take names out of an import statement."""

from collections.abc import Sequence

import libcst as cst


def without_names(statement: str, names: set[str]) -> str | None:
    """`from a import b, c` without "b" -> `from a import c`. None if nothing remains of it."""
    try:
        module = cst.parse_module(statement)
    except cst.ParserSyntaxError:
        # An import that is newer than LibCST, such as a lazy one, stays as it is.
        return statement
    node = cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0]
    assert isinstance(node, cst.Import | cst.ImportFrom) and isinstance(node.names, Sequence)
    kept = [alias for alias in node.names if _bound_name(alias) not in names]
    if not kept:
        return None
    kept[-1] = kept[-1].with_changes(comma=node.names[-1].comma)
    return module.code_for_node(node.with_changes(names=kept))


def _bound_name(alias: cst.ImportAlias) -> str:
    return alias.evaluated_alias or alias.evaluated_name.partition(".")[0]
