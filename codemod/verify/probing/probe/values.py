"""The operands of one call, whichever library made them."""

from __future__ import annotations

import sys
from typing import Any


class Operands:
    def __init__(self, np: Any, values: list[Any], array_classes: list[dict[str, Any]]) -> None:
        self._np = np
        self.values = values
        # Of the libraries whose assertions take only their own arrays.
        self.classes = {row["library"]: row for row in array_classes}
        self.libraries = [self.library_of(value) for value in values]
        read = [self._as_array(value) for value in values]
        self.is_readable = [array is not None for array in read]
        # As NumPy sees them. What it cannot read is an array of None.
        self.arrays = [np.asarray(array) for array in read]
        self.dtype_names = self._dtype_names()

    def library_of(self, value: Any) -> str:
        for library, row in self.classes.items():
            module, _, name = row["name"].rpartition(".")
            # A library that the tests have not loaded has made no value.
            if isinstance(value, getattr(sys.modules.get(module), name, ())):
                return str(library)
        return ""

    def _as_array(self, value: Any) -> Any:
        """None if NumPy cannot read it."""
        try:
            if library := self.library_of(value):
                for method in self.classes[library]["to_numpy"]:
                    value = getattr(value, method)()
                if _is_bfloat16(value):
                    value = value.float()
            return None if _is_sparse_tensor(value) else self._np.asarray(value)
        except Exception:
            return None

    @property
    def float_bits(self) -> int:
        """Those of the least precise float; 0 if there is none."""
        if any(map(_is_bfloat16, self.values)):
            return 16
        floats = [array.dtype for array in self.arrays if array.dtype.kind in "fc"]
        return int(min((self._np.finfo(dtype).bits for dtype in floats), default=0))

    def _dtype_names(self) -> set[str]:
        """What a candidate may need: "", "whole", or "floats" and a name such as "float32"."""
        kinds = {array.dtype.kind for array in self.arrays}
        if kinds <= set("iub"):
            return {"", "whole"}
        if kinds <= set("fciub"):
            return {"", "floats", f"float{min(self.float_bits, 64)}"}
        return {""}

    def misreading(self) -> str | None:
        """Whether NumPy sees other numbers than a value holds, as with Paddle's bfloat16."""
        np = self._np
        for value, array in zip(self.values, self.arrays):
            if _is_sparse_tensor(value):
                return "NumPy cannot convert a sparse tensor"
            is_foreign = hasattr(value, "astype") and not isinstance(
                value, (np.ndarray, np.generic)
            )
            if not is_foreign or array.dtype.kind != "u":
                continue
            if (np.asarray(value.astype("float64")) != array).any():
                dtype = str(value.dtype).rpartition(".")[2].lower()
                return f"NumPy compares the raw bits of {dtype} values"
        return None

    def risks(self, kind: str) -> list[str]:
        """The names of the risks that such values do not rule out. See `libraries.Risk`."""
        found = []
        # What cannot be read rules nothing out.
        known = [array for array, is_read in zip(self.arrays, self.is_readable) if is_read]
        if all(array.dtype.kind in "fcmM" for array in known):
            found.append("NAN")
        if any(map(self._could_be_scalar, self.arrays)):
            found.append("SCALAR")
            if not any(hasattr(value, "shape") for value in self.values):
                found.append("SEQUENCE")
        # At `==`, rounding shows in the verdict itself.
        has_short_bound = kind == "LESS" and 0 < self.float_bits < 64
        has_whole_bound = kind == "BOUND" and "whole" in self.dtype_names
        has_unread_bound = kind in ("LESS", "BOUND") and not all(self.is_readable)
        if has_short_bound or has_whole_bound or has_unread_bound:
            found.append("ROUNDING")
        return found

    def _could_be_scalar(self, array: Any) -> bool:
        """Whether one scalar would match all its elements."""
        try:
            return array.size == 0 or bool((array == array.flat[0]).all())
        except Exception:
            return True


def _is_bfloat16(value: Any) -> bool:
    # Printing one of NumPy's own dtypes is slow.
    dtype = getattr(value, "dtype", "")
    return getattr(dtype, "kind", "V") == "V" and "bfloat16" in str(dtype)


def _is_sparse_tensor(value: Any) -> bool:
    """Converting one of Paddle's crashes the process."""
    method = getattr(value, "is_sparse", None) if hasattr(type(value), "is_sparse") else None
    return callable(method) and bool(method())
