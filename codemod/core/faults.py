"""The product's promise: the ways in which a result goes wrong, and which a rewrite still catches.

If the old assertion fails or raises on one of these, so does the new one. A fault hits the first
side, the second, or both alike. The probe of `--verify`, the differential test and docs/faults.md
all follow this table.
"""

from enum import Enum


class Fault(Enum):
    MISSING = "None", "Any result"
    NAN = "NaN or NaT", "Numbers, also whole ones, and dates"
    INFINITY = "an infinity", "Numbers"
    EMPTY = "an empty result", "Arrays, tensors and lists"
    COLLAPSED = "a result collapsed to one element", "Arrays, tensors and lists"
    EXTRA_AXIS = "an extra axis", "Arrays, tensors and lists"
    WRONG_ELEMENT = "one wrong element", "Any result"
    SCALED = "a scaled result", "Numbers"
    AT_BOUND = "a value at the bound, in its own dtype", "Orderings"
    ALL_MASKED = "a result that is all masked", "Masked arrays"
    UNDER_MASK = "a wrong element under a mask", "Masked arrays"
    UNIT = "another unit", "Quantities"
    LABEL = "another label", "pandas and xarray"
    QUANTIZATION = "another quantization scale", "Quantized tensors"

    def __init__(self, description: str, hits: str) -> None:
        self.description = description
        self.hits = hits
