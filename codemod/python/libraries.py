"""Array libraries as data: how each compares, and which assertion takes a comparison's place."""

import ast
from collections.abc import Mapping
from typing import NamedTuple

from codemod.core import Kind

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
    message_keyword: str = "err_msg"

    @property
    def name(self) -> str:
        return self.function.rpartition(".")[2]


class Library(NamedTuple):
    module: str
    functions: Mapping[str, Function]
    # The functions that spell an operator.
    operators: Mapping[str, type[ast.cmpop]]
    twins: Mapping[Kind, Twin]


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
            "numpy.testing.assert_allclose",
            {"rtol": "1e-05", "atol": "1e-08", "equal_nan": "False"},
        ),
        Kind.EQUAL: Twin("numpy.testing.assert_allclose"),
        Kind.ARRAY_EQUAL: Twin("numpy.testing.assert_array_equal"),
        Kind.LESS: Twin("numpy.testing.assert_array_less"),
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
LIBRARIES = {library.module: library for library in (NUMPY, PADDLE)}


def owner(full_name: str | None) -> tuple[Library | None, str]:
    """The library and the last name of something like `numpy.allclose`."""
    module, _, name = (full_name or "").rpartition(".")
    return LIBRARIES.get(module), name
