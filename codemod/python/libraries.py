"""Array libraries as data: how each compares, and which assertion takes a comparison's place."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core import Kind
from codemod.core.settings import Helper

TOLERANCES = ("rtol", "atol", "equal_nan")


class Function(NamedTuple):
    kind: Kind
    parameters: tuple[str, ...]
    is_elementwise: bool = False
    returns_python_bool: bool = False


class Twin(NamedTuple):
    """An assertion that explains itself."""

    function: str
    # Written where the old call omits them, since the twin's own defaults differ.
    defaults: Mapping[str, str] = {}
    # Those of them without which it is only stricter.
    optional: tuple[str, ...] = ()
    message_keyword: str | None = "err_msg"
    # Text would replace the twin's own report, so the message is a function of that report.
    message_is_function: bool = False
    # The names under which its package may be imported. Without any, the function itself is.
    package_names: tuple[str, ...] = ("np", "numpy")

    @property
    def name(self) -> str:
        return self.function.rpartition(".")[2]


class Library(NamedTuple):
    module: str
    functions: Mapping[str, Function]
    # The functions that spell an operator.
    operators: Mapping[str, type[ast.cmpop]]
    twins: Mapping[Kind, Twin]
    # Its arrays have these functions as methods too.
    has_methods: bool = False

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


_ALLCLOSE = "numpy.testing.assert_allclose"
NUMPY = Library(
    "numpy",
    {
        "allclose": Function(Kind.CLOSE, ("a", "b", *TOLERANCES), returns_python_bool=True),
        "isclose": Function(Kind.CLOSE, ("a", "b", *TOLERANCES), is_elementwise=True),
        "array_equal": Function(
            Kind.ARRAY_EQUAL, ("a1", "a2", "equal_nan"), returns_python_bool=True
        ),
    },
    {"equal": ast.Eq, "not_equal": ast.NotEq, "less": ast.Lt, "greater": ast.Gt}
    | {"less_equal": ast.LtE, "greater_equal": ast.GtE},
    {
        Kind.CLOSE: Twin(
            _ALLCLOSE, {"rtol": "1e-05", "atol": "1e-08", "equal_nan": "False"}, ("rtol", "atol")
        ),
        Kind.EQUAL: Twin(_ALLCLOSE),
        Kind.ARRAY_EQUAL: Twin("numpy.testing.assert_array_equal"),
        Kind.LESS: Twin("numpy.testing.assert_array_less"),
        Kind.BOUND: Twin(_ALLCLOSE, {"rtol": "0", "equal_nan": "False"}),
    },
)
PADDLE = Library(
    "paddle",
    {
        "allclose": Function(Kind.CLOSE, ("x", "y", *TOLERANCES, "name")),
        "isclose": Function(Kind.CLOSE, ("x", "y", *TOLERANCES, "name"), is_elementwise=True),
        "equal_all": Function(Kind.ARRAY_EQUAL, ("x", "y", "name")),
    },
    {"equal": ast.Eq},
    NUMPY.twins,
)
JAX = NUMPY._replace(
    module="jax.numpy",
    functions={n: f._replace(returns_python_bool=False) for n, f in NUMPY.functions.items()},
)
_ASSERT_CLOSE = Twin(
    "torch.testing.assert_close",
    {"rtol": "0", "atol": "0", "check_dtype": "False"},
    ("check_dtype",),
    message_keyword="msg",
    message_is_function=True,
    package_names=("torch",),
)
TORCH = Library(
    "torch",
    {
        "allclose": Function(Kind.CLOSE, ("input", "other", *TOLERANCES), returns_python_bool=True),
        "isclose": Function(Kind.CLOSE, ("input", "other", *TOLERANCES), is_elementwise=True),
        "equal": Function(Kind.ARRAY_EQUAL, ("input", "other"), returns_python_bool=True),
    },
    {"eq": ast.Eq, "ne": ast.NotEq, "not_equal": ast.NotEq},
    {
        Kind.CLOSE: _ASSERT_CLOSE._replace(
            defaults={"rtol": "1e-05", "atol": "1e-08"}, optional=()
        ),
        **dict.fromkeys((Kind.EQUAL, Kind.ARRAY_EQUAL, Kind.BOUND), _ASSERT_CLOSE),
    },
    has_methods=True,
)
# Where operands of two libraries meet, the earlier one's operator is used.
LIBRARIES = {library.module: library for library in (TORCH, JAX, PADDLE, NUMPY)}
# Their comparisons go through numpy.testing.
NUMPY_LIKE = tuple(library for library in LIBRARIES.values() if library.twins is NUMPY.twins)


def declared(helper: Helper) -> Library:
    module, _, name = helper.replace.rpartition(".")
    twin = Twin(helper.assertion, dict(helper.defaults), (), helper.message, package_names=())
    functions = {name: Function(Kind.DECLARED, (), returns_python_bool=True)}
    return Library(module, functions, {}, {Kind.DECLARED: twin}, has_methods=not module)


def owner(full_name: str | None) -> tuple[Library | None, str]:
    """The library and the last name of something like `numpy.allclose`."""
    module, _, name = (full_name or "").rpartition(".")
    return LIBRARIES.get(module), name
