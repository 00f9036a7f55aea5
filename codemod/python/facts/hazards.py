"""Reasons to leave a comparison that lie in its operands."""

import ast
import re
from itertools import combinations

from codemod.core import Kind, Leave, Reason, names
from codemod.python.facts import array_types, dimensions, places
from codemod.python.facts.array_types import ARRAY_TYPES, LABELLED, OR_VERIFY, UNKNOWN_TYPE
from codemod.python.facts.dimensions import Shape
from codemod.python.facts.effects import interfere
from codemod.python.facts.literals import is_literal, is_ragged, spellings
from codemod.python.facts.sites import Facts
from codemod.python.facts.surroundings import types_nearby
from codemod.python.facts.values import SEQUENCES, Elements, Form
from codemod.python.facts.vocabulary import FILLED_WITH_CONSTANT, FOREIGN_PACKAGES
from codemod.python.facts.walk import value_of
from codemod.python.libraries import LIBRARIES, NUMPY
from codemod.python.syntax.comparisons import KEEP_IT
from codemod.python.syntax.nodes import called_name, same

NO_ASSERTION = Reason("the library has no assertion for this kind of comparison", KEEP_IT)
OR_EQUAL = Reason("assert_array_less is strict, so nothing replaces <= and >=", KEEP_IT)
NAN_CHECK = Reason(
    "comparing a value with itself checks for NaN, and the rewrite could not fail",
    "write `assert not np.isnan(a).any()`",
)
ORDER = Reason("the operands would be computed in another order", "assign them to names first")
BROADCAST = Reason(
    "the shapes differ, and only match by broadcasting, which the new assertion refuses",
    "give both sides one shape",
)
TWO_SEQUENCES = Reason(
    "Python compares two lists or tuples as a whole, and not element by element",
    "write a plain `assert a == b`, or make one an array",
)
AGAINST_NUMBER = Reason(
    "array_equal of an array and a number always fails, and the rewrite could pass",
    "compare with an array",
)
FOREIGN = Reason(
    "the operands may be tensors that NumPy cannot convert", f"convert them first, {OR_VERIFY}"
)
LABELS = Reason(
    "pandas and xarray compare by label, and numpy.testing by position",
    f"use pandas.testing, {OR_VERIFY}",
)
BFLOAT16 = Reason("NumPy compares the raw bits of bfloat16 values", "cast them to float32 first")
ARRAY_TOLERANCE = Reason(
    "a tolerance may be an array, which assert_allclose refuses",
    f"wrap it in float(), {OR_VERIFY}",
)
OWN_OPERATOR = Reason(
    "an operand brings its own comparison, as pytest.approx, a tuple or a date in text does",
    f"keep it, {OR_VERIFY}",
)
EXTRA_DIMENSION = Reason(
    "a list of one array only matches an array by broadcasting", f"drop the brackets, {OR_VERIFY}"
)
TRACED = Reason(
    "JAX may trace this function, and NumPy cannot convert a tracer", f"keep it, {OR_VERIFY}"
)
NOT_TENSORS = Reason(
    "the source does not show two tensors, and the assertion takes nothing else",
    f"make them tensors, {OR_VERIFY}",
)
ODD_TENSOR = Reason(
    "the new assertion passes any meta tensor, and refuses two unrelated subclasses",
    f"keep it, {OR_VERIFY}",
)
BEYOND_FLOATS = Reason(
    "assert_allclose rounds large whole numbers, and takes a complex number with a NaN for NaN",
    f"keep it, {OR_VERIFY}",
)
QUANTIZED = Reason(
    "the operands may be quantized tensors, whose scale the new assertion ignores",
    f"keep it, {OR_VERIFY}",
)
# By the name of a type that an unknown value may have.
MAY_BE = {
    row.name: Reason(
        f"the file or what it imports uses {row.plural}, and {row.reason_to_leave.why}",
        "let --verify look at the values",
        waits=True,
    )
    for row in ARRAY_TYPES.values()
    if row.plural and row.reason_to_leave
}
OBJECTS = Reason(
    "assert_allclose raises on objects such as Decimal and Fraction", f"keep it, {OR_VERIFY}"
)


def refuse_hazards(facts: Facts) -> None:
    """Leaves a site that no new assertion could replace, or none that the source can prove."""
    site, comparison = facts.site, facts.comparison
    if comparison.reason_to_leave and site.stands_alone:
        raise Leave(comparison.reason_to_leave)
    places.refuse_place(site)
    if not comparison.check:
        places.refuse_model_code(site)
        places.refuse_shipped_code(site)
    reason = _reason_in_form(facts)
    if reason is None and not facts.settings.ask_tests:
        reason = comparison.reason_to_verify or _reason_in_values(facts)
    if reason:
        raise Leave(reason)


def _reason_in_form(facts: Facts) -> Reason | None:
    """One that holds whatever the values are."""
    site, comparison = facts.site, facts.comparison
    if facts.kind not in facts.library.replacements:
        return NO_ASSERTION
    if facts.kind is Kind.LESS and comparison.operator in (ast.LtE, ast.GtE):
        return OR_EQUAL
    if facts.kind in (Kind.EQUAL, Kind.ARRAY_EQUAL) and _is_with_itself(*comparison.operands):
        return NAN_CHECK
    for part, later in combinations([*comparison.operands, *comparison.options.values()], 2):
        is_moved = site.file.start(later) < site.file.start(part)
        if is_moved and not is_literal(later) and interfere(site, part, later):
            return ORDER
    return None


def _is_with_itself(first: ast.expr, second: ast.expr) -> bool:
    return same(first, second) and not any(isinstance(node, ast.Call) for node in ast.walk(first))


def _reason_in_values(facts: Facts) -> Reason | None:
    """One that the real values could lift."""
    if facts.kind is Kind.DECLARED:
        return None
    if facts.library.array_class:
        reason = _reason_for_tensors(facts)
    elif facts.comparison.check:
        reason = _reason_for_numpys_check(facts)
    else:
        reason = _reason_in_types(facts) or _reason_in_operator(facts) or _reason_in_shapes(facts)
    return reason or _reason_in_tolerances(facts)


def _reason_in_tolerances(facts: Facts) -> Reason | None:
    for name, option in facts.comparison.options.items():
        if name in ("rtol", "atol") and _may_be_array(option, facts):
            return ARRAY_TOLERANCE
    return None


def _may_be_array(tolerance: ast.expr, facts: Facts) -> bool:
    """One that is only looked up, such as a parameter, is taken for a number."""
    value = value_of(facts.site, tolerance)
    if value.shape.is_scalar or value.shape.has_dimensions:
        return value.shape.has_dimensions
    # A name may be bound to an expression that holds it, so each node is looked at once.
    parts = [tolerance]
    for part in parts:
        is_computed = isinstance(part, ast.Call) and called_name(part) not in ("finfo", "get")
        is_compared = any(same(part, operand) for operand in facts.comparison.operands)
        if (is_computed or is_compared) and not value_of(facts.site, part).shape.is_scalar:
            return True
        inner = [] if isinstance(part, ast.Call) else ast.iter_child_nodes(part)
        sources = [*inner, *facts.site.scope.values(part)]
        parts += [each for each in sources if isinstance(each, ast.expr) and each not in parts]
    return False


def _reason_for_tensors(facts: Facts) -> Reason | None:
    if not _are_tensors(facts):
        return NOT_TENSORS
    first, second = facts.values
    if (first.marks | second.marks) & {"meta", "as_subclass"}:
        return ODD_TENSOR
    if facts.kind is not Kind.CLOSE and _may_be_quantized(facts):
        return QUANTIZED
    shapes_differ = dimensions.differ(first.shape, second.shape) or _has_stand_in_for_scalar(facts)
    if facts.kind is not Kind.ARRAY_EQUAL and shapes_differ:
        return BROADCAST
    return None


def _has_stand_in_for_scalar(facts: Facts) -> bool:
    """`torch.allclose` takes no number, so people write `torch.zeros(1)` for 0."""
    for side, operand in enumerate(facts.comparison.operands):
        is_filled = called_name(operand) in FILLED_WITH_CONSTANT
        if is_filled and facts.values[side].shape.sizes == (1,):
            return facts.values[1 - side].shape.sizes != (1,)
    return False


def _may_be_quantized(facts: Facts) -> bool:
    if "quantized" in facts.types:
        return True
    are_unknown = all(UNKNOWN_TYPE in value.types for value in facts.values)
    if not are_unknown or facts.settings.concise:
        return False
    return "quantized" in types_nearby(facts.site.file)


def _are_tensors(facts: Facts) -> bool:
    package, comparison = facts.library.package, facts.comparison
    # The deprecated assertion converts lists and arrays, and the new one takes only two of a kind.
    if facts.kind in (Kind.CLOSE, Kind.ARRAY_EQUAL) and not comparison.check:
        # These take nothing else, so only a method's receiver is in doubt.
        return not comparison.is_method or facts.values[0].is_only(package)
    return facts.types == {package}


def _reason_for_numpys_check(facts: Facts) -> Reason | None:
    if "sparse" in facts.types:
        return array_types.SPARSE
    for value in facts.values:
        if Elements.OBJECTS in value.elements or value.form is Form.MAPPING:
            return OBJECTS
        if Elements.HUGE in value.elements or "complex" in value.marks:
            return BEYOND_FLOATS
    return None


def _reason_in_types(facts: Facts) -> Reason | None:
    site, comparison = facts.site, facts.comparison
    types = facts.types
    # A library's own assertions can judge its arrays.
    other_types = types - {facts.library.package}
    if reason := array_types.reason_to_leave(other_types) or _reason_in_surroundings(facts):
        return reason
    if _may_compare_labels(facts):
        return LABELS
    if any("bfloat16" in value.marks for value in facts.values) and not facts.library.traces:
        return BFLOAT16
    is_unknown = UNKNOWN_TYPE in types
    # NumPy's functions have converted their arguments already. An operator has not.
    is_converted = facts.library is not NUMPY or facts.kind in (Kind.CLOSE, Kind.ARRAY_EQUAL)
    is_foreign = "foreign" in types or not types.isdisjoint(FOREIGN_PACKAGES)
    if not is_converted and (
        is_foreign or (is_unknown and site.file.imports_any(FOREIGN_PACKAGES))
    ):
        return FOREIGN
    tracing = frozenset(library.package for library in LIBRARIES.values() if library.traces)
    may_be_tracer = (
        is_unknown and comparison.operands_tell_library and site.file.imports_any(tracing)
    )
    if (facts.library.traces or may_be_tracer) and places.may_be_traced(site, tracing):
        return TRACED
    return None


def _reason_in_surroundings(facts: Facts) -> Reason | None:
    if UNKNOWN_TYPE not in facts.types or facts.settings.concise:
        return None
    possible = types_nearby(facts.site.file)
    return next((reason for name, reason in MAY_BE.items() if name in possible), None)


def _may_compare_labels(facts: Facts) -> bool:
    # These functions convert their arguments first.
    if facts.kind in (Kind.CLOSE, Kind.ARRAY_EQUAL):
        return False
    labelled = LABELLED
    if UNKNOWN_TYPE in facts.types and not facts.settings.concise:
        is_likely = not LABELLED.isdisjoint(facts.types | types_nearby(facts.site.file))
        labelled |= {UNKNOWN_TYPE} if is_likely else set()
    return all(value.types & labelled and value.form not in SEQUENCES for value in facts.values)


def _reason_in_operator(facts: Facts) -> Reason | None:
    """Where the source shows that the operator does not compare element by element."""
    if not facts.comparison.uses_operator:
        return None
    forms = [value.form for value in facts.values]
    if all(form in SEQUENCES for form in forms):
        return TWO_SEQUENCES
    if set(forms) & set(SEQUENCES) and set(forms) & {Form.NUMBER, Form.OBJECT}:
        return OWN_OPERATOR
    for operand in facts.comparison.operands:
        if any(_has_own_operator(node, facts) for node in spellings(operand, facts.site.scope)):
            return OWN_OPERATOR
    return None


def _has_own_operator(node: ast.expr, facts: Facts) -> bool:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return facts.kind is Kind.LESS or re.match(r"\d{4}-\d\d", node.value) is not None
    return called_name(node) in names("approx ANY") or is_ragged(node)


def _reason_in_shapes(facts: Facts) -> Reason | None:
    first, second = facts.values
    if facts.kind is Kind.ARRAY_EQUAL:
        is_number = Form.NUMBER in (first.form, second.form)
        has_dimensions = first.shape.has_dimensions or second.shape.has_dimensions
        return AGAINST_NUMBER if is_number and has_dimensions else None
    have_dimensions = first.shape.has_dimensions and second.shape.has_dimensions
    if have_dimensions and dimensions.differ(first.shape, second.shape):
        return BROADCAST
    for own, other in ((first, second), (second, first)):
        is_list_of_one = own.form in SEQUENCES and own.shape.sizes[:1] == (1,)
        holds_array = own.types.issubset(ARRAY_TYPES) and own.shape != Shape((1,), is_complete=True)
        has_one_row = other.shape.sizes[:1] == (1,)
        may_be_flatter = other.form not in (*SEQUENCES, Form.NUMBER) and not has_one_row
        if is_list_of_one and holds_array and may_be_flatter:
            return EXTRA_DIMENSION
    return None
