"""The types of array that the value walk tells apart."""

import re
from functools import cache
from typing import NamedTuple

from codemod.core import Reason, names
from codemod.python.libraries import NUMPY, by_precedence

OR_VERIFY = "or let --verify look at the values"
MASKED = Reason("numpy.testing passes whatever is masked", f"use numpy.ma.testutils, {OR_VERIFY}")
UNITS = Reason(
    "numpy.testing drops these units, so 1 m would equal 1 km", f"use pint.testing, {OR_VERIFY}"
)
SPARSE = Reason("numpy.testing cannot take a sparse array", "compare its .toarray() or .todense()")
NAMED_DIMENSIONS = Reason(
    "xarray aligns dimensions by name, and numpy.testing does not", "use xarray.testing"
)
RANDOM_KEY = Reason(
    "NumPy cannot convert a typed random key", "compare jax.random.key_data() of each"
)
ON_DEVICE = Reason(
    "NumPy cannot convert these arrays", "convert them first, or use their library's assertions"
)

# The types of values that are no arrays, and of those that the source does not show.
PYTHON = "python"
UNKNOWN_TYPE = ""


class ArrayType(NamedTuple):
    name: str
    # A pattern for the full names of the functions that make one.
    made_by: str
    # A pattern for the methods and attributes that yield another.
    kept_by: str
    # Why numpy.testing cannot judge one.
    reason_to_leave: Reason | None = None
    # Whether arithmetic with a plain array, and NumPy's functions, yield another.
    prevails: bool = True
    # Near code that matches one of these patterns or imports one of these packages, and in a
    # project that requires one, an unknown value may be of this type.
    signs: tuple[str, ...] = ()
    packages: frozenset[str] = frozenset()
    # What a reason calls them.
    plural: str = ""


_SHAPING = "copy|astype|reshape|transpose|T|ravel|flatten|squeeze|conj|real|imag|round|clip"
_STAYS_AN_ARRAY = r"(?!(?:numpy|item|tolist|device|dtype|stride|is_\w+|requires_grad)$).*"
_SPECIAL_TYPES = (
    ArrayType(
        "masked",
        r"numpy\.ma\.(?:core\.)?(?!get|is|count|filled|compressed|make_mask|all|mask_or)\w+"
        r"|.*\.Masked\w*",
        _SHAPING,
        MASKED,
        signs=(r"ma\.(?:masked_\w+|\w*array|MaskedArray|fix_invalid)\(", r"numpy\.ma import"),
        packages=names("netCDF4 netcdf4"),
        plural="masked arrays",
    ),
    ArrayType(
        "pint",
        r"pint\..*",
        r"(?!(?:magnitude|m|m_as|item|dtype)$).*",
        UNITS,
        packages=names("pint"),
        plural="pint's quantities",
    ),
    ArrayType(
        "sparse",
        r"(?:scipy\.sparse|sparse(?:\.[A-Z]+)?)\.(?!is|find|linalg|asnumpy)\w+",
        rf"{_SHAPING}|to(?:cs[rc]|coo|lil|dok|bsr|dia)|asformat|multiply|power",
        SPARSE,
        prevails=False,
        packages=names("sparse"),
        plural="sparse arrays",
    ),
    ArrayType(
        "xarray",
        r"xarray\.(?:core\.\w+\.)?(?!testing|tests|date_range|cftime_range)\w+",
        r"(?!(?:values|data|to_\w+|item|dims|sizes|attrs|encoding|indexes|dtype|chunks)$).*",
        NAMED_DIMENSIONS,
        packages=names("xarray"),
    ),
    ArrayType(
        "pandas",
        r"pandas\.(?!testing|\w*Index|\w+_range|Time\w+|Categorical|array)\w+",
        r"(?!(?:values|array|to_numpy|to_list|tolist|item|index|columns|dtype|name)$).*",
        packages=names("pandas"),
    ),
    ArrayType(
        "quantized",
        r"torch\.quantize_per_\w+",
        r"(?!(?:dequantize|int_repr|q_\w+)$).*",
        signs=("quantize_(?:per_|dynamic)", r"torch\.(?:qu?int|ao\b)"),
    ),
    ArrayType("key", r"jax\.random\.(?:key|split|fold_in|wrap_key_data)", _SHAPING, RANDOM_KEY),
    ArrayType("cupy", r"cupyx?\.(?!asnumpy).*", r"(?!(?:get|item|tolist)$).*", ON_DEVICE),
    ArrayType("foreign", r"(?:tensorflow|mxnet)\..*", r"(?!.*numpy$).*"),
)


def _all_types() -> dict[str, ArrayType]:
    """In the order in which they are tried. A library keeps what a type of its name says."""
    types = {row.name: row for row in _SPECIAL_TYPES}
    for library in by_precedence():
        name = library.package
        row = types.get(name) or ArrayType(name, "", _STAYS_AN_ARRAY, prevails=library is not NUMPY)
        types[name] = row._replace(made_by=library.arrays_made_by)
    return types


ARRAY_TYPES = _all_types()
# Their `==` compares by label, where both sides have labels.
LABELLED = names("pandas xarray")


@cache
def type_made_by(function: str) -> str:
    for row in ARRAY_TYPES.values():
        if re.fullmatch(row.made_by, function):
            return row.name
    return UNKNOWN_TYPE


@cache
def type_of_member(owner: str, member: str) -> str:
    """("torch", "detach") -> "torch"; ("torch", "numpy") -> "numpy" """
    if member in ("numpy", "asnumpy", "to_numpy", "toarray"):
        return "numpy"
    if member in ("item", "tolist"):
        return PYTHON
    if owner in ARRAY_TYPES and re.fullmatch(ARRAY_TYPES[owner].kept_by, member):
        return owner
    return UNKNOWN_TYPE


def reason_to_leave(types: frozenset[str]) -> Reason | None:
    for row in ARRAY_TYPES.values():
        if row.reason_to_leave and row.name in types:
            return row.reason_to_leave
    return None
