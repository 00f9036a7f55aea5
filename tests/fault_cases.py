"""The forms, the kinds of value and the faults that tests/test_faults.py crosses.

The faults are made here from plain data, and not by the probe, which they are to check.
"""

from typing import NamedTuple

import numpy as np

from codemod.core.faults import Fault


class Kind(NamedTuple):
    library: str
    # What the code under test imports, and how it makes its result from the array `data`.
    imports: str
    make: str
    data: np.ndarray
    # For the faults that only this kind has: how it then makes its result.
    faulty: dict = {}  # noqa: RUF012
    # How a test spells a call of the code under test, where the source has to show the type.
    spelling: str = "{}()"


FLOATS = np.array([0.25, 0.5, -3.0])
WHOLE = np.array([-3, 0, -1])
SAME = np.full(3, 0.5)
HUGE = np.array([2**60, 2**61])
MASKED = {
    Fault.ALL_MASKED: "np.ma.array(data, mask=True)",
    Fault.UNDER_MASK: "np.ma.array(data + [9, 0, 0], mask=[1, 0, 0])",
}
TORCH, JAX = "import torch", "import jax.numpy as jnp"
PADDLE, PANDAS = "import paddle", "import pandas as pd"
KINDS = {
    "float64": Kind("numpy", "", "data[()]", FLOATS),
    "float32": Kind("numpy", "", "data[()]", FLOATS.astype("float32")),
    "large": Kind("numpy", "", "data[()]", np.linspace(-1, 0, 600).reshape(20, 30)),
    "repeated": Kind("numpy", "", "data[()]", SAME),
    "one_item": Kind("numpy", "", "data[()]", SAME[:1]),
    "scalar": Kind("numpy", "", "data[()]", np.array(0.5)),
    "whole": Kind("numpy", "", "data[()]", WHOLE),
    "millions": Kind("numpy", "", "data[()]", WHOLE - 10**9),
    "huge": Kind("numpy", "", "data[()]", HUGE, spelling="{}(2**60)"),
    "complex": Kind("numpy", "", "data[()]", FLOATS + 1j),
    "complex_nan": Kind(
        "numpy", "", "data[()]", np.array(complex(np.nan, 1)), spelling="complex({}())"
    ),
    "truth": Kind("numpy", "", "data", FLOATS > 0),
    "text": Kind("numpy", "", "data", np.array(["a", "b"])),
    "dates": Kind("numpy", "", "data[()]", np.array(["2020", "2021"], "datetime64[D]")),
    "list": Kind("numpy", "", "data.tolist()", FLOATS),
    "repeated_list": Kind("numpy", "", "data.tolist()", SAME),
    "masked": Kind("numpy", "", "np.ma.array(data)", FLOATS, MASKED),
    "pint": Kind(
        "numpy",
        "import pint",
        "pint.Quantity(data, 'm')",
        FLOATS,
        {Fault.UNIT: "pint.Quantity(data, 'km')"},
    ),
    "astropy": Kind(
        "astropy", "import astropy.units as u", "data * u.m", FLOATS, {Fault.UNIT: "data * u.km"}
    ),
    "series": Kind(
        "pandas", PANDAS, "pd.Series(data)", FLOATS, {Fault.LABEL: "pd.Series(data, list('xyz'))"}
    ),
    "tensor": Kind("torch", TORCH, "torch.tensor(data).float().requires_grad_()", FLOATS),
    "tensor_shown": Kind("torch", TORCH, "data", FLOATS, spelling="torch.tensor({}())"),
    "tensor_repeated": Kind("torch", TORCH, "torch.tensor(data)", SAME),
    "tensor_one_item": Kind("torch", TORCH, "torch.tensor(data)", SAME[:1]),
    "tensor_whole": Kind("torch", TORCH, "torch.tensor(data)", WHOLE),
    "tensor_complex": Kind("torch", TORCH, "torch.tensor(data).cfloat()", FLOATS + 1j),
    "bfloat16": Kind("torch", TORCH, "torch.tensor(data).bfloat16()", FLOATS * 1e-4),
    "quantized": Kind(
        "torch",
        TORCH,
        "torch.quantize_per_tensor(torch.tensor(data).float(), 0.25, 0, torch.qint8)",
        FLOATS,
        {
            Fault.QUANTIZATION: (
                "torch.quantize_per_tensor(torch.tensor(data).float(), 0.125, 0, torch.qint8)"
            )
        },
    ),
    "jax": Kind("jax", JAX, "jnp.array(data)", FLOATS),
    "jax_repeated": Kind("jax", JAX, "jnp.array(data)", SAME),
    "jax_whole": Kind("jax", JAX, "jnp.array(data)", WHOLE),
    "paddle": Kind("paddle", PADDLE, "paddle.to_tensor(data)", FLOATS.astype("float32")),
    "paddle_repeated": Kind("paddle", PADDLE, "paddle.to_tensor(data)", SAME),
    "paddle_whole": Kind("paddle", PADDLE, "paddle.to_tensor(data)", WHOLE),
    "paddle_bfloat16": Kind(
        "paddle", PADDLE, "paddle.to_tensor(data)", FLOATS, spelling="{}().astype('bfloat16')"
    ),
}

BOUND = 0.7
OPERATORS = [
    "assert ({a} == {b}).all()",
    "assert not ({a} != {b}).any()",
    "assert ({a} < {bound}).all()",
    "assert abs({a} - {b}).max() <= 0.01",
    "assert (abs({a} - {b}) < 0.01).all()",
]
LIKE_NUMPY = [
    "assert {xp}.allclose({a}, {b})",
    "assert {xp}.isclose({a}, {b}, rtol=1e-3, atol=0.0).all()",
    "assert {xp}.isclose({a}, {b})",
    "assert {xp}.all({a} == {b})",
]
NUMPY = [
    *OPERATORS,
    *LIKE_NUMPY,
    "assert {xp}.array_equal({a}, {b})",
    "assert {xp}.equal({a}, {b}).all()",
    "assert {xp}.all({bound} > {a})",
    "assert all({a} == {b})",
    "np.testing.assert_equal({xp}.allclose({a}, {b}), True)",
    "np.testing.assert_almost_equal({a}, {b})",
    "np.testing.assert_array_almost_equal({a}, {b}, 2)",
]
# By library: its import, its name, how a test writes an array out, and its forms.
FORMS = {
    "numpy": ("", "np", "{}", NUMPY),
    "astropy": ("", "np", "{}", NUMPY),
    "pandas": ("", "np", "{}", NUMPY),
    "jax": (JAX, "jnp", "jnp.array({})", NUMPY),
    "paddle": (
        PADDLE,
        "paddle",
        "paddle.to_tensor({})",
        [
            *OPERATORS,
            *LIKE_NUMPY,
            "assert paddle.equal_all({a}, {b})",
            "assert np.allclose({a}, {b})",
        ],
    ),
    "torch": (
        TORCH,
        "torch",
        "torch.tensor({})",
        [
            *OPERATORS,
            *LIKE_NUMPY,
            "assert torch.equal({a}, {b})",
            "assert {a}.allclose({b})",
            "assert {a}.equal({b})",
            "torch.testing.assert_allclose({a}, {b}, rtol=1e-3, atol=0)",
        ],
    ),
}


def _with_first(data, change):
    changed = data.copy()
    changed.flat[0] = change(data.flat[0])
    return changed


def _of_kinds(kinds, change):
    return lambda data: [change(data)] if data.dtype.kind in kinds else []


def _with_axes(*changes):
    return lambda data: [change(data) for change in changes] if data.ndim else []


def _wrong(data):
    if data.dtype.kind in "Ub":
        return [_with_first(data, lambda first: "z" if isinstance(first, str) else not first)]
    steps = [1j] if data.dtype.kind == "c" else []
    return [_with_first(data, lambda first, step=step: first + step) for step in (1, *steps)]


def _scaled(data):
    factors = {"i": [2], "f": [1 + 3e-6, 1 + 3e-5, 1.02, 2], "c": [1 + 3e-6, 1j]}
    return [data * factor for factor in factors.get(data.dtype.kind, [])]


def _nan(data):
    if data.dtype.kind == "M":
        return [_with_first(data, lambda _: "NaT")]
    if data.dtype.kind not in "ifc":
        return []
    return [_with_first(data * 1.0, lambda _: np.nan), data * np.nan]


# From healthy data: the ways in which it goes wrong. Those with none are in `Kind.faulty`.
FAULTY_DATA = {
    Fault.MISSING: lambda data: [None],
    Fault.NAN: _nan,
    Fault.INFINITY: _of_kinds("if", lambda data: _with_first(data * 1.0, lambda _: np.inf)),
    Fault.EMPTY: _with_axes(lambda data: data[:0]),
    Fault.COLLAPSED: _with_axes(lambda data: data.ravel()[:1], lambda data: data.ravel()[0]),
    Fault.EXTRA_AXIS: _with_axes(lambda data: data[None], lambda data: data[:, None]),
    Fault.WRONG_ELEMENT: _wrong,
    Fault.SCALED: _scaled,
    Fault.AT_BOUND: _of_kinds("if", lambda data: np.full_like(data, BOUND)),
    Fault.ALL_MASKED: lambda data: [],
    Fault.UNDER_MASK: lambda data: [],
    Fault.UNIT: lambda data: [],
    Fault.LABEL: lambda data: [],
    Fault.QUANTIZATION: lambda data: [],
}
