"""Whether the source shows a tensor to have dimensions, or to have none."""

import ast
from collections.abc import Callable

from codemod.python.facts import vocabulary as known
from codemod.python.facts.values import Form
from codemod.python.facts.walk import value_of
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.sites import Site


def differ_in_rank(site: Site, first: ast.expr, second: ast.expr) -> bool:
    return any(
        _always(_is_single, site, one) and _always(_has_dimensions, site, other)
        for one, other in ((first, second), (second, first))
    )


def _always(holds: Callable[[Site, ast.expr], bool], site: Site, node: ast.expr) -> bool:
    is_local = isinstance(node, ast.Name) and site.scope.owner(node.id) is site.scope
    spellings = site.scope.values(node) if is_local else [node]
    return bool(spellings) and all(spelling and holds(site, spelling) for spelling in spellings)


def _is_single(site: Site, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name, is_function = last_name(node.func), site.scope.resolve(node.func) is not None
    if name in known.CONVERTERS and is_function and node.args:
        return value_of(site, node.args[0]).form is Form.NUMBER
    is_plain = len(node.args) == is_function and not node.keywords
    return name in known.WHOLE_REDUCTIONS and is_plain


def _has_dimensions(site: Site, node: ast.expr) -> bool:
    match node:
        case ast.Subscript(_, index):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            return any(isinstance(part, ast.Slice | ast.List) for part in parts)
        case ast.Call(func) if last_name(func) in known.WITH_DIMENSIONS:
            return True
    return value_of(site, node).form is Form.ARRAY
