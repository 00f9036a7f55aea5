"""Array libraries as data: how each compares, and which assertion replaces a comparison.

The rules, the value walk and the probe of `--verify` all read these rows.
"""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Literal, NamedTuple

from codemod.core import Kind
from codemod.core.settings import Helper

TOLERANCES = ("rtol", "atol", "equal_nan")

LibraryRule = Literal["by kind", "assert-close"]
# `allclose`, `array-equal` and `array-less` each take their kind of comparison.
BY_KIND: LibraryRule = "by kind"


class Risk(Flag):
    """Values on which an assertion may give another verdict than the comparison it replaces.

    They are the holes through which the faults of `core/faults` get past these assertions.
    """

    NONE = 0
    # NaN against NaN, or NaT against NaT.
    NAN = auto()
    # A scalar against an array of that value, or against an empty one.
    SCALAR = auto()
    # Python's own values, which `==` compares as a whole: `[0, 0] == 0` is False.
    SEQUENCE = auto()
    # Numbers that only one of the two rounds before it compares them.
    ROUNDING = auto()
    # Equal infinities, whose difference is NaN.
    INFINITY = auto()
    # Empty arrays, which have no largest difference and no truth value.
    EMPTY = auto()
    # None against None.
    MISSING = auto()
    ALL = NAN | SCALAR | SEQUENCE | ROUNDING | INFINITY | EMPTY | MISSING


class Function(NamedTuple):
    """A function that compares two arrays."""

    kind: Kind
    # A call with another argument is left. So omit the options that the replacement lacks.
    parameters: tuple[str, ...]
    is_elementwise: bool = False


class Check(NamedTuple):
    """An assertion that the library has, or had."""

    kind: Kind
    parameters: tuple[str, ...]
    # The rule that replaces it, if it is out of date.
    rule: str = ""
    # The code of the options that it uses unless it is given others.
    defaults: Mapping[str, str] = {}


class Replacement(NamedTuple):
    """An assertion that explains itself."""

    function: str
    # The names under which its package may be imported. Without any, the function itself is.
    package_names: tuple[str, ...] = ()
    # Written where the old call omits them, since the assertion's own defaults differ.
    defaults: Mapping[str, str] = {}
    # Those of the defaults without which it is only stricter.
    optional: tuple[str, ...] = ()
    # What it lets pass, unless it gets one of the options below. Nothing checks a shorter list.
    risks: Risk = Risk.ALL
    rejects_nan_with: Mapping[str, str] = {}
    # Options that make it fail more quickly, for the many failures of --verify.
    quiet: Mapping[str, bool] = {}
    message_keyword: str | None = "err_msg"
    # Text would replace the assertion's own report, so the message is a function of that report.
    message_is_function: bool = False

    @property
    def name(self) -> str:
        return self.function.rpartition(".")[2]


@dataclass(frozen=True, eq=False)
class Library:
    module: str
    functions: Mapping[str, Function]
    # The functions that spell an operator.
    operators: Mapping[str, type[ast.cmpop]]
    # A comparison of a kind that has none is left.
    replacements: Mapping[Kind, Replacement]
    # A pattern for the full names of the functions that make its arrays.
    arrays_made_by: str
    # Its own assertions, by their full names.
    checks: Mapping[str, Check] = field(default_factory=dict)
    # The class of its arrays, if they need its own assertions. A plain run then converts `==`
    # only where the source shows two of them, and --verify knows them by this class.
    array_class: str = ""
    # With `array_class`: the methods to call, in turn, before NumPy can read one.
    to_numpy: tuple[str, ...] = ()
    # Its arrays have its functions as methods too.
    has_methods: bool = False
    # The one rule that takes all its comparisons, or BY_KIND.
    rule: LibraryRule = BY_KIND
    # It runs functions on tracers, which NumPy cannot convert.
    traces: bool = False
    compares_in_float32: bool = False
    # Its `==` takes floats for equal that are one rounding step apart.
    has_inexact_equality: bool = False
    # Its `allclose` and `isclose` do.
    broadcasts: bool = True

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


_ASSERT_ARRAY_EQUAL = Replacement(
    "numpy.testing.assert_array_equal", package_names=("np", "numpy"), quiet={"verbose": False}
)
_ASSERT_ALLCLOSE = _ASSERT_ARRAY_EQUAL._replace(
    function="numpy.testing.assert_allclose",
    risks=Risk.ALL & ~Risk.MISSING,
    rejects_nan_with={"equal_nan": "False"},
)
_ASSERT_ARRAY_LESS = _ASSERT_ALLCLOSE._replace(
    function="numpy.testing.assert_array_less", rejects_nan_with={}
)
_NUMPY_TESTING = {
    Kind.CLOSE: _ASSERT_ALLCLOSE._replace(
        defaults={"rtol": "1e-05", "atol": "1e-08"}, optional=("rtol", "atol")
    ),
    Kind.EQUAL: _ASSERT_ALLCLOSE,
    Kind.ARRAY_EQUAL: _ASSERT_ARRAY_EQUAL,
    Kind.LESS: _ASSERT_ARRAY_LESS,
    Kind.BOUND: _ASSERT_ALLCLOSE._replace(defaults={"rtol": "0"}),
    Kind.ALMOST_EQUAL: _ASSERT_ALLCLOSE._replace(defaults={"rtol": "0"}),
}
_ASSERT_CLOSE = Replacement(
    "torch.testing.assert_close",
    package_names=("torch",),
    defaults={"rtol": "0", "atol": "0", "check_dtype": "False"},
    optional=("check_dtype",),
    risks=Risk.INFINITY | Risk.EMPTY | Risk.ROUNDING | Risk.MISSING,
    message_keyword="msg",
    message_is_function=True,
)

_DECIMAL_PARAMETERS = ("actual", "desired", "decimal", "err_msg", "verbose")

NUMPY = Library(
    "numpy",
    functions={
        "allclose": Function(Kind.CLOSE, ("a", "b", *TOLERANCES)),
        "isclose": Function(Kind.CLOSE, ("a", "b", *TOLERANCES), is_elementwise=True),
        "array_equal": Function(Kind.ARRAY_EQUAL, ("a1", "a2", "equal_nan")),
    },
    operators={
        "equal": ast.Eq,
        "not_equal": ast.NotEq,
        "less": ast.Lt,
        "less_equal": ast.LtE,
        "greater": ast.Gt,
        "greater_equal": ast.GtE,
    },
    replacements=_NUMPY_TESTING,
    arrays_made_by=r"(?:numpy|scipy)\..*|.*\.asnumpy",
    checks={
        "numpy.testing.assert_allclose": Check(
            Kind.CLOSE, ("actual", "desired", *TOLERANCES, "err_msg", "verbose", "strict")
        ),
        "numpy.testing.assert_almost_equal": Check(
            Kind.ALMOST_EQUAL, _DECIMAL_PARAMETERS, "almost-equal", {"decimal": "7"}
        ),
        "numpy.testing.assert_array_almost_equal": Check(
            Kind.ALMOST_EQUAL, _DECIMAL_PARAMETERS, "almost-equal", {"decimal": "6"}
        ),
    },
)
JAX = replace(
    NUMPY,
    module="jax.numpy",
    arrays_made_by=r"jax\.(?:Array|(?:numpy|scipy|random|nn|lax)\..*)",
    checks={},
    traces=True,
    compares_in_float32=True,
)
PADDLE = Library(
    "paddle",
    functions={
        "allclose": Function(Kind.CLOSE, ("x", "y", *TOLERANCES, "name")),
        "isclose": Function(Kind.CLOSE, ("x", "y", *TOLERANCES, "name"), is_elementwise=True),
        "equal_all": Function(Kind.ARRAY_EQUAL, ("x", "y", "name")),
    },
    operators={"equal": ast.Eq},
    replacements=_NUMPY_TESTING,
    arrays_made_by=r"paddle\.(?:Tensor|(?:(?:nn\.functional|linalg)\.)?[a-z]\w*)",
    has_inexact_equality=True,
    broadcasts=False,
)
TORCH = Library(
    "torch",
    functions={
        "allclose": Function(Kind.CLOSE, ("input", "other", *TOLERANCES)),
        "isclose": Function(Kind.CLOSE, ("input", "other", *TOLERANCES), is_elementwise=True),
        "equal": Function(Kind.ARRAY_EQUAL, ("input", "other")),
    },
    operators={"eq": ast.Eq, "ne": ast.NotEq, "not_equal": ast.NotEq},
    replacements={
        Kind.CLOSE: _ASSERT_CLOSE._replace(
            defaults={"rtol": "1e-05", "atol": "1e-08"}, optional=()
        ),
        Kind.EQUAL: _ASSERT_CLOSE,
        Kind.ARRAY_EQUAL: _ASSERT_CLOSE,
        Kind.BOUND: _ASSERT_CLOSE,
    },
    arrays_made_by=(
        r"torch\.(?:nn\.Parameter|\w*Tensor|(?:(?:nn\.functional|linalg|fft|special)\.)?"
        r"(?!load|compile|device|[fi]info|is_|get_|numel|vmap)[a-z]\w*)"
    ),
    checks={
        "torch.testing.assert_close": Check(
            Kind.CLOSE, ("actual", "expected", *TOLERANCES, "check_dtype", "check_device", "msg")
        ),
        "torch.testing.assert_allclose": Check(
            Kind.CLOSE,
            ("actual", "expected", *TOLERANCES, "msg"),
            "assert-close",
            {"equal_nan": "True", "check_dtype": "False"},
        ),
    },
    array_class="torch.Tensor",
    to_numpy=("detach", "cpu"),
    has_methods=True,
    rule="assert-close",
)
LIBRARIES = {library.module: library for library in (TORCH, JAX, PADDLE, NUMPY)}


def by_precedence() -> list[Library]:
    """Where arrays of two libraries meet, the earlier one's operator is used."""
    return sorted(LIBRARIES.values(), key=lambda library: library is NUMPY)


def libraries_of(rule: LibraryRule) -> list[Library]:
    return [library for library in LIBRARIES.values() if library.rule == rule]


def owner(full_name: str | None) -> tuple[Library | None, str]:
    """`numpy.allclose` -> (NUMPY, "allclose")"""
    module, _, name = (full_name or "").rpartition(".")
    return LIBRARIES.get(module), name


def declared(helper: Helper) -> Library:
    """A `helper` table of the settings, as a library of one function."""
    module, _, name = helper.replace.rpartition(".")
    replacement = Replacement(
        helper.assertion,
        defaults=dict(helper.defaults),
        risks=Risk.NONE,
        message_keyword=helper.message,
    )
    return Library(
        module,
        functions={name: Function(Kind.DECLARED, ())},
        operators={},
        replacements={Kind.DECLARED: replacement},
        arrays_made_by="",
        has_methods=not module,
    )
