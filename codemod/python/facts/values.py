"""What the source shows about the value of an expression."""

import ast
import re
from collections.abc import Callable, Iterable

from codemod.core import names
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

# From here on, rtol=1e-07 accepts an integer that is off by one.
_HUGE = 10**7
_EXACT_DTYPE = re.compile(
    r"[<>|=]?(?:[OSUVTa]\d*|[Mm]8.*)|(?:object|str|string|bytes|unicode|void)_?"
    r"|(?:datetime|timedelta)64.*|StringDType|.*,.*"
)
_EXACT_ATTRIBUTES = names("columns dtype dtypes names name categories")
_EXACT_CALLS = names(
    "str repr bytes object dict set frozenset str_ bytes_ object_ datetime64 timedelta64 datetime "
    "timedelta date date_range to_datetime Fraction Decimal iinfo recarray chararray decode "
    "encode splitlines tobytes keys format join strip lower upper"
)
_EXACT_MODULES = ("numpy.char.", "numpy.rec.", "numpy.strings.", "datetime.", "pandas.", "sympy.")
# Calls whose result holds the data of these positional arguments.
_CARRIERS = {
    **dict.fromkeys(("array", "asarray", "asanyarray", "to_tensor", "list", "tuple"), slice(1)),
    **dict.fromkeys(("sorted", "sort", "unique", "tile", "repeat", "copy", "int64"), slice(1)),
    **dict.fromkeys(("concatenate", "stack", "hstack", "vstack", "reshape", "uint64"), slice(1)),
    **dict.fromkeys(("full", "full_like"), slice(1, 2)),
    **dict.fromkeys(("arange", "range"), slice(2)),
    "where": slice(1, 3),
}
_DTYPE_POSITIONS = {"astype": 0, "view": 0} | dict.fromkeys(
    ("array", "asarray", "zeros", "ones", "empty"), 1
)
_REDUCERS = names("float int len item norm finfo")
_AXIS_REDUCERS = names("max min amax amin mean std sum")
_SCALAR_FUNCTIONS = names("abs sqrt pow spacing float32 float64 max min")
_READING_BUILTINS = names("abs len float int max min sum str range")
_READING_METHODS = names("numpy max min sum mean astype flatten ravel")

_Seen = set[int]


def shows_exact_data(node: ast.expr, scope: Scope) -> bool:
    """Text, objects, dates, records or huge integers: data that `assert_allclose` cannot take."""
    seen: _Seen = set()
    pending = [node]
    while pending:
        if id(node := pending.pop()) in seen:
            continue
        seen.add(id(node))
        if _is_exact(node, scope):
            return True
        pending += _data_sources(node, scope)
    return False


def _is_exact(node: ast.expr, scope: Scope) -> bool:
    match node:
        case ast.Constant(value):
            return (
                abs(value) >= _HUGE
                if isinstance(value, int)
                else type(value) not in (float, complex)
            )
        case ast.JoinedStr() | ast.Dict() | ast.Set() | ast.DictComp() | ast.SetComp():
            return True
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))):
            return bool(base ** min(power, 64) >= _HUGE)
        case ast.BinOp(ast.Constant(int(base)), ast.LShift(), ast.Constant(int(shift))):
            return base << min(shift, 64) >= _HUGE
        case ast.Attribute(attr=attribute):
            return attribute in _EXACT_ATTRIBUTES
        case ast.Call(func):
            return (
                last_name(func) in _EXACT_CALLS
                or _makes_huge_integers(node)
                or (scope.resolve(func) or "").startswith(_EXACT_MODULES)
                or any(_is_exact_dtype(dtype, scope) for dtype in _dtypes(node))
                or (last_name(func) == "split" and scope.resolve(func) is None)
            )
    return False


def _makes_huge_integers(call: ast.Call) -> bool:
    """`int(1e9)`, or such a number with an integer dtype."""
    types = (
        n.value if isinstance(n, ast.Constant) else last_name(n)
        for n in (call.func, *_dtypes(call))
    )
    if not call.args or not any(re.fullmatch(r"u?int\d*", str(name)) for name in types):
        return False
    items = getattr(call.args[0], "elts", call.args[:1])
    return any(
        isinstance(n, ast.Constant) and isinstance(n.value, float) and n.value >= _HUGE
        for n in items
    )


def _dtypes(call: ast.Call) -> list[ast.expr]:
    position = _DTYPE_POSITIONS.get(last_name(call.func), len(call.args))
    return [k.value for k in call.keywords if k.arg == "dtype"] + call.args[position : position + 1]


def _is_exact_dtype(node: ast.expr, scope: Scope, follow: bool = True) -> bool:
    match node:
        case ast.List() | ast.Dict():
            return True
        case ast.Constant(str(name)):
            return bool(_EXACT_DTYPE.fullmatch(name))
        case ast.Call(func, arguments):
            return any(_is_exact_dtype(part, scope, follow) for part in (func, *arguments[:1]))
    if follow and (values := scope.values(node)):
        return any(_is_exact_dtype(value, scope, False) for value in values if value)
    return bool(re.fullmatch(r"\w{3,}", name := last_name(node)) and _EXACT_DTYPE.fullmatch(name))


def _data_sources(node: ast.expr, scope: Scope) -> Iterable[ast.expr]:
    """The expressions whose data ends up in this one. Keys, modes and shapes are not among them."""
    match node:
        case ast.List(items) | ast.Tuple(items):
            return items
        case ast.BinOp(left, ast.Div(), _):
            return [left]
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return left, right
        case ast.UnaryOp(_, inner) | ast.Starred(inner) | ast.ListComp(inner):
            return [inner]
        case ast.Subscript(container):
            # An item of a dict is as exact as the dict's values.
            dicts = [d for d in (container, *scope.values(container)) if isinstance(d, ast.Dict)]
            return [value for d in dicts for value in d.values] if dicts else [container]
        case ast.Attribute(inner, "T" | "values" | "flat" | "data" | "max" | "min"):
            return [inner]
        case ast.Call():
            return _call_sources(node, scope)
    # `x = None` before the real assignment says nothing of the data.
    return [v for v in scope.values(node) if v and getattr(v, "value", v) is not None]


def _call_sources(call: ast.Call, scope: Scope) -> list[ast.expr]:
    name = last_name(call.func)
    if any(
        not _is_exact_dtype(dtype, scope) and "float" in ast.dump(dtype) for dtype in _dtypes(call)
    ):
        return []
    if isinstance(call.func, ast.Attribute) and scope.resolve(call.func) is None:
        keeps_data = name in _CARRIERS or name in _READING_METHODS or name in ("tolist", "view")
        return [call.func.value] if keeps_data else []
    return call.args[_CARRIERS[name]] if name in _CARRIERS else []


def is_sequence(node: ast.expr) -> bool:
    """A list or a tuple, which compares as a whole."""
    return isinstance(node, ast.List | ast.Tuple) or last_name(node) == "shape"


def is_ragged(node: ast.expr) -> bool:
    rows = node.elts if isinstance(node, ast.List | ast.Tuple) else []
    return len({len(row.elts) for row in rows if isinstance(row, ast.List | ast.Tuple)}) > 1


def is_plainly_numpy(node: ast.expr, scope: Scope) -> bool:
    """A NumPy array or plain numbers, whatever else the file imports."""

    def parts(node: ast.expr) -> Iterable[ast.expr | None] | bool:
        match node:
            case ast.Constant() | ast.Call(ast.Attribute(attr="numpy" | "asnumpy" | "tolist")):
                return True
            case ast.Call(func) if (scope.resolve(func) or "").startswith("numpy."):
                return True
            case ast.Call(ast.Attribute(inner)) | ast.Subscript(inner) | ast.Attribute(inner, "T"):
                return [inner]
        return _operands_of(node) or scope.values(node) or False

    return _holds_throughout(node, parts)


def may_be_array(tolerance: ast.expr, operands: Iterable[ast.expr], scope: Scope) -> bool:
    """A tolerance that the source does not show, such as a parameter, is taken for a number."""
    if isinstance(tolerance, ast.Constant):
        return False
    compared = {ast.dump(operand) for operand in operands}

    def parts(node: ast.expr) -> Iterable[ast.expr | None] | bool:
        if isinstance(node, ast.List | ast.Tuple | ast.ListComp) or ast.dump(node) in compared:
            return isinstance(node, ast.Constant)
        if isinstance(node, ast.Call):
            name = last_name(node.func)
            is_method = isinstance(node.func, ast.Attribute) and scope.resolve(node.func) is None
            whole = len(node.args) <= (0 if is_method else 1) and not node.keywords
            if name in _REDUCERS | _AXIS_REDUCERS and whole:
                return True
            return node.args if name in _SCALAR_FUNCTIONS and node.args else name == "get"
        return _operands_of(node) or [value for value in scope.values(node) if value]

    return not _holds_throughout(tolerance, parts)


def _operands_of(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.BoolOp(_, items):
            return items
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return [left, right]
        case ast.UnaryOp(_, inner):
            return [inner]
    return []


def _holds_throughout(
    start: ast.expr, parts: Callable[[ast.expr], Iterable[ast.expr | None] | bool]
) -> bool:
    """`parts` settles a node, or names the expressions that settle it."""
    seen: _Seen = set()
    pending: list[ast.expr | None] = [start]
    while pending:
        if (node := pending.pop()) is None or (found := id(node) in seen or parts(node)) is False:
            return False
        seen.add(id(node))
        pending += () if found is True else found
    return True


def may_have_effects(node: ast.expr, scope: Scope) -> bool:
    for inner in ast.walk(node):
        if isinstance(inner, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom):
            return True
        if isinstance(inner, ast.Call) and not _only_reads(inner.func, scope):
            return True
    return False


def _only_reads(function: ast.expr, scope: Scope) -> bool:
    name = scope.resolve(function)
    if name is None:
        return isinstance(function, ast.Attribute) and function.attr in _READING_METHODS
    if name.startswith("builtins."):
        return last_name(function) in _READING_BUILTINS
    return name.startswith(("numpy.", "math.")) and ".random." not in name
