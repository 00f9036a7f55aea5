"""What the functions and types of the numerical libraries do with data, as tables."""

import re
from functools import cache
from typing import NamedTuple

from codemod.core import names

# From here on, rtol=1e-07 accepts an integer that is off by one.
HUGE = 10**7
DATE = re.compile(r"\d{4}[-:/]\d\d")
EXACT_DTYPE = re.compile(
    r"[<>|=]?(?:[OSUVTa]\d*|[Mm]8.*)|(?:object|str|string|bytes|unicode|void)_?"
    r"|(?:datetime|timedelta)64.*|StringDType|.*,.*"
)
EXACT_MEMBERS = names("columns dtype dtypes names name categories")
EXACT_CALLS = names(
    "str repr bytes object dict set frozenset str_ bytes_ object_ datetime64 timedelta64 datetime "
    "timedelta date date_range to_datetime Fraction Decimal iinfo recarray chararray decode encode "
    "splitlines tobytes keys format join strip lower upper factorial comb perm"
)
EXACT_MODULES = ("numpy.char.", "numpy.rec.", "numpy.strings.", "datetime.", "pandas.", "sympy.")
# Their functions yield numbers, apart from those of NumPy that only move data.
NUMERIC_LIBRARIES = names("numpy scipy paddle jax torch math cmath")
NUMERIC_BUILTINS = {f"builtins.{name}" for name in names("abs sum round pow int bool")}
TEST_FRAMEWORKS = names(
    "pytest unittest absl parameterized hypothesis mock nose chex ddt typing_extensions"
)
# Their arrays may refuse to become NumPy's.
FOREIGN_LIBRARIES = names("torch cupy tensorflow mxnet")

# Their arguments are shapes and bounds, not data.
CREATORS = names(
    "zeros ones empty eye identity linspace logspace rand randn random uniform normal randint "
    "standard_normal random_sample randperm"
)
# Their result is a plain array of their own library, whatever they are given.
CONVERTERS = names("array asarray ascontiguousarray to_tensor tensor as_tensor from_numpy")
# Their result holds the data of these positional arguments.
CARRIERS = {
    **dict.fromkeys(
        CONVERTERS
        | names(
            "asanyarray asfortranarray asmatrix matrix list tuple sorted reversed enumerate sort "
            "unique tile repeat copy deepcopy concatenate concat stack hstack vstack dstack "
            "reshape column_stack block ravel squeeze expand_dims transpose swapaxes moveaxis "
            "rollaxis roll flip fliplr flipud rot90 take take_along_axis delete diag diagonal "
            "triu tril split array_split pad resize broadcast_to atleast_1d atleast_2d atleast_3d "
            "zeros_like ones_like empty_like fromiter choice permutation partition int64 uint64 "
            "min max amin amax diff masked_array next"
        ),
        slice(1),
    ),
    **dict.fromkeys(names("full full_like"), slice(1, 2)),
    **dict.fromkeys(names("where compress extract select choose"), slice(1, 3)),
    **dict.fromkeys(
        names("arange range zip append insert meshgrid intersect1d union1d setdiff1d"), slice(None)
    ),
}
# What these yield depends on a file or a function.
OPAQUE_CALLS = names(
    "load loadtxt genfromtxt fromfile frombuffer fromfunction loadmat memmap vectorize "
    "apply_along_axis"
)
# Given no axis, they yield one number.
WHOLE_REDUCTIONS = names("sum mean median prod max min std var norm")
# Their result has at least one dimension.
WITH_DIMENSIONS = names("narrow unsqueeze flatten ravel cat stack")
CONSTANTS = names("pi e inf nan")
COUNTS = names("len shape size ndim numel dim nbytes itemsize nnz")
DTYPE_POSITIONS = {"astype": 0, "view": 0, "to": 0, "type": 0} | dict.fromkeys(
    names("array asarray zeros ones empty"), 1
)
# torch's names for a type, as methods and in `dtype=`.
DTYPE_NAMES = {"float": "float32", "double": "float64", "half": "float16", "long": "int64"}
DTYPE_NAMES |= {"int": "int32", "bool": "bool"}
KEEP_DTYPE = names(
    "clone copy detach cpu contiguous reshape view flatten squeeze unsqueeze transpose t T "
    "zeros_like ones_like rand_like randn_like"
)
# A test may change it, so it is not taken for float32.
DEFAULT_FLOAT = "default"
LITERAL_DTYPES: dict[frozenset[type], str] = {
    frozenset({bool}): "bool",
    frozenset({int}): "int64",
    frozenset({float}): DEFAULT_FLOAT,
    frozenset({int, float}): DEFAULT_FLOAT,
}
MAKE_FLOATS = names("zeros ones empty eye linspace rand randn")

MASKED = (
    "numpy.testing passes whatever is masked; use numpy.ma.testutils, "
    "or let --verify look at the values"
)
UNITS = (
    "numpy.testing drops these units, so 1 m would equal 1 km; use pint.testing, "
    "or let --verify look at the values"
)
SPARSE = "numpy.testing cannot take a sparse array; compare its .toarray() or .todense()"
LABELLED = "xarray aligns dimensions by name, and numpy.testing does not; use xarray.testing"
RANDOM_KEY = "NumPy cannot convert a typed random key; compare jax.random.key_data() of each"


class ArrayType(NamedTuple):
    name: str
    # A pattern for the full names of the functions that make one.
    made_by: str
    # A pattern for the methods and attributes that yield another.
    kept_by: str
    # Why numpy.testing cannot judge one.
    obstacle: str = ""
    # For a type with an obstacle: a word that is in every file that makes one.
    word: str = ""
    # Whether arithmetic with a plain array, and NumPy's functions, yield another.
    prevails: bool = True


_SHAPING = "copy|astype|reshape|transpose|T|ravel|flatten|squeeze|conj|real|imag|round|clip"
_TENSOR = r"(?!(?:numpy|item|tolist|device|dtype|stride|is_\w+|requires_grad)$).*"
# The first that fits is the type.
ARRAY_TYPES = (
    ArrayType(
        "masked",
        r"numpy\.ma\.(?:core\.)?(?!get|is|count|filled|compressed|make_mask|all|mask_or)\w+",
        _SHAPING,
        MASKED,
        "ma",
    ),
    ArrayType("pint", r"pint\..*", r"(?!(?:magnitude|m|m_as|item|dtype)$).*", UNITS, "pint"),
    ArrayType(
        "sparse",
        r"(?:scipy\.sparse|sparse(?:\.[A-Z]+)?)\.(?!is|find|linalg|asnumpy)\w+",
        rf"{_SHAPING}|to(?:cs[rc]|coo|lil|dok|bsr|dia)|asformat|multiply|power",
        SPARSE,
        "sparse",
        prevails=False,
    ),
    ArrayType(
        "xarray",
        r"xarray\.(?:core\.\w+\.)?(?!testing|tests|date_range|cftime_range)\w+",
        r"(?!(?:values|data|to_\w+|item|dims|sizes|attrs|encoding|indexes|dtype|chunks)$).*",
        LABELLED,
        "xarray",
    ),
    ArrayType(
        "key", r"jax\.random\.(?:key|split|fold_in|wrap_key_data)", _SHAPING, RANDOM_KEY, "jax"
    ),
    ArrayType(
        "torch",
        r"torch\.(?:nn\.Parameter|\w*Tensor|(?:(?:nn\.functional|linalg|fft|special)\.)?"
        r"(?!load|compile|device|[fi]info|is_|get_|numel|vmap)[a-z]\w*)",
        _TENSOR,
    ),
    ArrayType("jax", r"jax\.(?:Array|(?:numpy|scipy|random|nn|lax)\..*)", _TENSOR),
    ArrayType("paddle", r"paddle\.(?:Tensor|(?:(?:nn\.functional|linalg)\.)?[a-z]\w*)", _TENSOR),
    ArrayType("foreign", r"(?:cupy|tensorflow|mxnet)\.(?!asnumpy).*", r"(?!get$|.*numpy$).*"),
    ArrayType("numpy", r"(?:numpy|scipy)\..*", r"(?!item$|tolist$).*", prevails=False),
)
TYPES_BY_NAME = {row.name: row for row in ARRAY_TYPES}


@cache
def type_made_by(function: str) -> str | None:
    return next((row.name for row in ARRAY_TYPES if re.fullmatch(row.made_by, function)), None)


def mentions_obstacle(text: str) -> bool:
    words = (row.word for row in ARRAY_TYPES if row.obstacle)
    return any(re.search(rf"{word}(?<=\b{word})\b", text) for word in words)


def obstacle_of(types: frozenset[str]) -> str | None:
    return next((row.obstacle for row in ARRAY_TYPES if row.obstacle and row.name in types), None)
