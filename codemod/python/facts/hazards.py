"""Whose comparison a site holds, and the reasons to leave it that lie in its operands."""

import ast
import re
from array import array
from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

from codemod.core import Kind, Leave, names
from codemod.python.facts import places
from codemod.python.facts.dimensions import differ_in_rank
from codemod.python.facts.effects import interfere
from codemod.python.facts.literals import is_ragged, is_sequence, literal_numbers, may_be_array
from codemod.python.facts.values import UNSHOWN, Form, Value, either
from codemod.python.facts.vocabulary import FOREIGN_LIBRARIES, mentions_obstacle, obstacle_of
from codemod.python.facts.walk import operand_values, value_of
from codemod.python.libraries import JAX, LIBRARIES, NUMPY, NUMPY_LIKE, Library
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.nodes import last_name, same
from codemod.python.syntax.sites import Site

NAN_CHECK = (
    "comparing a value with itself checks for NaN, and the rewrite could not fail; "
    "write `assert not np.isnan(a).any()`"
)
ORDER = "the operands would be computed in another order; assign them to names first"
FOREIGN = (
    "the operands may be tensors that NumPy cannot convert; "
    "convert them first, or let --verify look at the values"
)
ARRAY_TOLERANCE = (
    "a tolerance may be an array, which assert_allclose refuses; "
    "wrap it in float(), or let --verify look at the values"
)
OWN_OPERATOR = (
    "an operand brings its own comparison, as pytest.approx, a tuple or a date in text does; "
    "keep it, or let --verify look at the values"
)
AGAINST_NUMBER = (
    "array_equal of an array and a number always fails, and the rewrite could pass; "
    "compare with an array"
)
EXTRA_DIMENSION = (
    "a list of one array only matches an array by broadcasting; drop the brackets, "
    "or let --verify look at the values"
)
TRACED = (
    "JAX may trace this function, and NumPy cannot convert a tracer; "
    "keep it, or let --verify look at the values"
)
FLOAT32 = (
    "JAX rounds this number to float32 first, and NumPy does not; "
    "wrap it in jnp.asarray(), or let --verify look at the values"
)
NOT_TENSORS = (
    "the source does not show two tensors, and the assertion takes nothing else; "
    "make them tensors, or let --verify look at the values"
)
AGAINST_SINGLE = (
    "a tensor with no dimensions only matches by broadcasting, which the assertion refuses; "
    "expand it with .expand_as()"
)

_JAX = names("jax")


def convertible(site: Site, libraries: Collection[Library], *kinds: Kind) -> Comparison | None:
    """Leaves the site if it has such a comparison, and nothing could replace it."""
    if comparison := comparison_of(site, libraries, *kinds):
        refuse_hazards(site, comparison)
    return comparison


def comparison_of(site: Site, libraries: Collection[Library], *kinds: Kind) -> Comparison | None:
    comparison = site.comparison
    if comparison is None or comparison.kind not in kinds:
        return None
    comparison = with_library(site, comparison)
    return comparison if comparison and (comparison.library or NUMPY) in libraries else None


def with_library(site: Site, comparison: Comparison) -> Comparison | None:
    """With the library that the operands show. None for a method that is some other object's."""
    library = comparison.library
    if library and comparison.is_method:
        receiver = value_of(site, comparison.operands[0])
        may_be = UNSHOWN in receiver.types and site.sees_any(names(library.package))
        return comparison if may_be or library.package in receiver.types else None
    if not comparison.is_open:
        return comparison
    values = operand_values(site, comparison)
    answer = site.file.context.evidence.values.get(site.file.start(comparison.node))
    for library in LIBRARIES.values():
        is_seen = answer and answer.shown == library.package
        if is_seen or any(value.is_only(library.package) for value in values):
            return replace(comparison, library=library)
    return comparison


def refuse_hazards(site: Site, comparison: Comparison) -> None:
    if comparison.obstacle and site.stands_alone:
        raise Leave(comparison.obstacle)
    places.refuse_place(site)
    places.refuse_model_code(site)
    if comparison.kind in (Kind.EQUAL, Kind.ARRAY_EQUAL) and _is_with_itself(*comparison.operands):
        raise Leave(NAN_CHECK)
    for part, later in combinations([*comparison.operands, *comparison.options.values()], 2):
        if site.file.start(later) < site.file.start(part) and interfere(site, part, later):
            raise Leave(ORDER)
    # Under --verify, the values will decide.
    if not site.file.context.settings.ask_tests and (doubt := _doubt_about(site, comparison)):
        raise Leave(doubt)


def _is_with_itself(first: ast.expr, second: ast.expr) -> bool:
    return same(first, second) and not any(isinstance(node, ast.Call) for node in ast.walk(first))


def _doubt_about(site: Site, comparison: Comparison) -> str | None:
    """A reason to leave the site that real values could lift."""
    if comparison.doubt or comparison.kind is Kind.DECLARED:
        return comparison.doubt
    if comparison.library in NUMPY_LIKE:
        doubt = _doubt_for_numpy(site, comparison)
    else:
        doubt = _doubt_for_tensors(site, comparison)
    tolerances = filter(None, map(comparison.options.get, ("rtol", "atol")))
    if doubt is None and any(
        may_be_array(tolerance, comparison.operands, site.scope)
        or value_of(site, tolerance).form in (Form.ARRAY, Form.LIST)
        for tolerance in tolerances
    ):
        return ARRAY_TOLERANCE
    return doubt


def _doubt_for_tensors(site: Site, comparison: Comparison) -> str | None:
    if not _are_tensors(comparison, operand_values(site, comparison)):
        return NOT_TENSORS
    broadcasts = comparison.kind is not Kind.ARRAY_EQUAL
    return AGAINST_SINGLE if broadcasts and differ_in_rank(site, *comparison.operands) else None


def _are_tensors(comparison: Comparison, values: list[Value]) -> bool:
    assert comparison.library
    if comparison.kind in (Kind.CLOSE, Kind.ARRAY_EQUAL):
        # These take nothing else, so only a method's receiver is in doubt.
        values = values[: comparison.is_method]
    return all(value.is_only(comparison.library.package) for value in values)


def _doubt_for_numpy(site: Site, comparison: Comparison) -> str | None:
    file, is_jax = site.file, comparison.library is JAX
    is_converted = is_jax or comparison.kind in (Kind.CLOSE, Kind.ARRAY_EQUAL)
    # Of what a function converts, only a type with an obstacle counts. Most files mention none.
    needs_types = not is_converted or file.once(
        "obstacle", lambda: mentions_obstacle(file.source.text)
    )
    types = either(operand_values(site, comparison) if needs_types else ()).types
    if obstacle := obstacle_of(types):
        return obstacle
    is_unshown = UNSHOWN in types
    may_be_foreign = is_unshown and site.sees_any(FOREIGN_LIBRARIES)
    if not is_converted and (may_be_foreign or types & {"torch", "foreign"}):
        return FOREIGN
    if is_jax or (is_unshown and comparison.is_open and site.sees_any(_JAX)):
        if places.may_be_traced(site):
            return TRACED
        is_exact = comparison.kind not in (Kind.CLOSE, Kind.BOUND)
        if is_exact and any(_is_finer_than_float32(site, side) for side in comparison.operands):
            return FLOAT32
    if comparison.by_operator and _has_own_operator(site, comparison):
        return OWN_OPERATOR
    if comparison.kind is Kind.ARRAY_EQUAL:
        forms = {value.form for value in operand_values(site, comparison)}
        return AGAINST_NUMBER if Form.NUMBER in forms and forms & {Form.ARRAY, Form.LIST} else None
    for side, other in zip(comparison.operands, comparison.operands[::-1], strict=True):
        items = side.elts if isinstance(side, ast.List | ast.Tuple) else []
        if (
            len(items) == 1
            and value_of(site, other).form not in (Form.LIST, Form.NUMBER)
            and value_of(site, items[0]).form is Form.ARRAY
        ):
            return EXTRA_DIMENSION
    return None


def _is_finer_than_float32(site: Site, side: ast.expr) -> bool:
    spellings = filter(None, [side, *site.scope.values(side)])
    numbers = (
        n
        for node in spellings
        if not isinstance(node, ast.Call)
        for n in literal_numbers(node) or ()
    )
    floats = (number for number in numbers if isinstance(number, float))
    return any(array("f", [number])[0] != number for number in floats)


def _has_own_operator(site: Site, comparison: Comparison) -> bool:
    """Whether the source shows that the operator does not compare element by element."""
    sides = [[side, *filter(None, site.scope.values(side))] for side in comparison.operands]
    nodes = [node for side in sides for node in side]
    if any(last_name(getattr(node, "func", node)) in ("approx", "ANY") for node in nodes):
        return True
    if any(map(is_ragged, nodes)):
        return True
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    sequences = [is_sequence(side[-1]) and len(side) <= 2 for side in sides]
    if comparison.kind is Kind.LESS:
        return bool(texts) or all(sequences)
    against_constant = any(sequences) and any(isinstance(side[0], ast.Constant) for side in sides)
    return against_constant or any(re.match(r"\d{4}-\d\d", text) for text in texts)
