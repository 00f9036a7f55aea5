"""The operands of one call, whichever library made them."""

from __future__ import annotations

import sys
from textwrap import shorten
from typing import Any

import numpy as np

# From here on, a float cannot tell a whole number from the next.
_LARGEST_EXACT = 2**53
_MOST_SHOWN = 6


class Operands:
    def __init__(self, values: list[Any], array_classes: dict[str, Any]) -> None:
        self.values = values
        # Of the libraries whose assertions take only their own arrays.
        self.classes = array_classes
        self.libraries = [self._library_of(value) for value in values]
        # As NumPy sees them. What it cannot read is an array of None.
        self.arrays = [self._as_array(value) for value in values]
        kinds = {array.dtype.kind for array in self.arrays}
        self.are_whole = kinds <= set("iub")
        self.have_floats = kinds <= set("fciub") and not self.are_whole
        self.are_opaque = all(array.dtype == object and not array.ndim for array in self.arrays)

    def _library_of(self, value: Any) -> str:
        for library, (array_class, _) in self.classes.items():
            module, _, name = array_class.rpartition(".")
            # A library that the tests have not loaded has made no value.
            if isinstance(value, getattr(sys.modules.get(module), name, ())):
                return str(library)
        return ""

    def _as_array(self, value: Any) -> Any:
        if _is_sparse_tensor(value):
            raise TypeError("NumPy cannot convert a sparse tensor")
        try:
            if library := self._library_of(value):
                _, to_numpy = self.classes[library]
                for method in to_numpy:
                    value = getattr(value, method)()
                if _is_bfloat16(value):
                    value = value.float()
            return np.asarray(value)
        except Exception:
            return np.asarray(None)

    @property
    def float_bits(self) -> int:
        """Those of the least precise float; 0 if there is none."""
        if any(map(_is_bfloat16, self.values)):
            return 16
        floats = [array.dtype for array in self.arrays if array.dtype.kind in "fc"]
        return int(min((np.finfo(dtype).bits for dtype in floats), default=0))

    @property
    def kind(self) -> tuple[Any, ...]:
        """All that may decide which faults an assertion catches on such values."""
        return tuple(_kind(value, array) for value, array in zip(self.values, self.arrays))

    def shown(self) -> str:
        """Both values in short. Of long arrays of numbers, the elements that differ most."""
        first, second = self.arrays[:2]
        are_numbers = self.have_floats or self.are_whole
        if first.shape != second.shape or first.size <= _MOST_SHOWN or not are_numbers:
            return " against ".join(map(_shown, self.values[:2], self.arrays))
        with np.errstate(all="ignore"):
            distance = np.where(first == second, 0, np.abs(first * 1.0 - second))
        index = np.unravel_index(np.argmax(distance), first.shape)
        return f"{first[index]!s} against {second[index]!s}, at {[int(i) for i in index]}"

    def pieces(self) -> list[Any]:
        """A few elements of each array: the largest, and one that differs from it."""
        values = [value.detach() if hasattr(value, "detach") else value for value in self.values]
        with_axes = [array for array in self.arrays if array.ndim]
        if len({array.shape for array in with_axes}) != 1 or with_axes[0].size < 2:
            return values
        try:
            positions = _telling_positions(with_axes)
            pairs = zip(values, self.arrays)
            return [_taken(value, positions) if array.ndim else value for value, array in pairs]
        except Exception:
            # Such as a DataFrame, which cannot be flattened.
            return values


def _shown(value: Any, array: Any) -> str:
    if array.size > _MOST_SHOWN:
        return f"{array.ravel()[:_MOST_SHOWN].tolist()}... of shape {array.shape}"
    is_array = hasattr(value, "shape") and array.dtype != object
    return shorten(repr(array.tolist() if is_array else value), 120, placeholder="...")


def _kind(value: Any, array: Any) -> tuple[Any, ...]:
    item = value[0] if isinstance(value, (list, tuple)) and value else value
    # A text's dtype holds its length, which does not matter.
    dtype = array.dtype.kind if array.dtype.kind in "SU" else getattr(value, "dtype", array.dtype)
    kind: list[Any] = [type(value), type(item), dtype, array.ndim == 0, min(array.size, 2)]
    if array.size and array.dtype.kind in "biufcSUmM":
        repeats_one_value = (array == array.flat[0]).all()
        kind.append(bool(repeats_one_value))
    if array.size and array.dtype.kind in "iu":
        kind.append(max(int(array.max()), -int(array.min())) >= _LARGEST_EXACT)
    if type(value) is float and abs(value) < _LARGEST_EXACT:
        # The way in which a bound is rounded for float32.
        kind.append(np.sign(float(np.float32(value)) - value))
    return tuple(kind)


def _telling_positions(arrays: list[Any]) -> list[int]:
    is_number = arrays[0].dtype.kind in "iufc"
    largest = int(np.argmax(np.abs(arrays[0]))) if is_number else 0
    positions = [largest]
    for array in arrays:
        differing = np.flatnonzero(array != array.flat[largest])
        positions.append(int(differing[0]) if differing.size else largest)
    return positions


def _taken(value: Any, positions: list[int]) -> Any:
    if not isinstance(value, (list, tuple)):
        flat = value.reshape([-1])
        # JAX takes no list for an index.
        return flat[np.array(positions)] if hasattr(value, "at") else flat[positions]
    if hasattr(value[0], "shape") and not isinstance(value[0], np.generic):
        raise TypeError("the items would lose their type")
    return type(value)(np.asarray(value).reshape(-1)[positions].tolist())


def _is_bfloat16(value: Any) -> bool:
    # Printing one of NumPy's own dtypes is slow.
    dtype = getattr(value, "dtype", "")
    return getattr(dtype, "kind", "V") == "V" and "bfloat16" in str(dtype)


def _is_sparse_tensor(value: Any) -> bool:
    """Converting one of Paddle's crashes the process."""
    method = getattr(value, "is_sparse", None) if hasattr(type(value), "is_sparse") else None
    return callable(method) and bool(method())
