"""The old and the new statement give the same verdict on real torch tensors and JAX arrays."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from in_memory import migrate
from libraries import installed
from verdicts import assert_differences, pair

pytestmark = pytest.mark.xdist_group("tensors")
TORCH_DTYPES = ["bfloat16", "float16", "float32", "float64", "int8", "uint8", "int64", "bool"]


def broadcast(a, b, old):
    """only match by broadcasting"""
    return old and np.shape(a) != np.shape(b)


def at_the_bound(a, b, old):
    """equal to a strict bound"""
    return (
        not old and a.is_floating_point() and b.is_floating_point() and ((a - b).abs() == 0.5).any()
    )


def equal_infinities(a, b, old):
    """Equal infinities"""
    return not old and (a.isinf() & (a == b)).any()


def empty(a, b, old):
    """Empty arrays"""
    return not old and not a.numel()


def narrow_type(a, b, old):
    """Integers whose difference overflows"""
    return any(not side.is_floating_point() or side.element_size() < 4 for side in (a, b))


def tensors(rng):
    import torch

    def tensor(value, dtype):
        made = torch.tensor(np.asarray(value).real.astype(float)).to(getattr(torch, dtype))
        return made.requires_grad_(made.is_floating_point() and rng.random() < 0.3)

    first, (a, b) = rng.choice(TORCH_DTYPES), pair(rng)
    b = a + 0.5 if rng.random() < 0.05 else b
    return tensor(a, first), tensor(b, first if rng.random() < 0.8 else rng.choice(TORCH_DTYPES))


@pytest.mark.parametrize(
    ("rule", "condition", "differences"),
    [
        ("assert-close", "torch.allclose(a, b)", [broadcast]),
        ("assert-close", "a.isclose(b, rtol, atol, equal_nan=True).all()", [broadcast]),
        ("assert-close", "torch.equal(a, b)", []),
        ("assert-close", "(a == b).all()", [broadcast]),
        (
            "error-bound",
            "(a - b).abs().max() < 0.5",
            [broadcast, empty, equal_infinities, at_the_bound, narrow_type],
        ),
    ],
)
def test_torch(rule, condition, differences):
    installed("torch")
    old = f"import torch\na, b = torch.as_tensor(a), torch.as_tensor(b)\nassert {condition}\n"
    assert_differences(rule, old, tensors, differences, count=3000)


def shapes(a, b, old):
    """only match by broadcasting"""
    return broadcast(a, b, old) and a.ndim and b.ndim


def nan_against_nan(a, b, old):
    """NaN against NaN"""
    return not old and (np.isnan(a) & np.isnan(b)).any()


def scalar_against_array(a, b, old):
    """scalar against an array"""
    return not old and (a.ndim == 0) != (b.ndim == 0)


def jax_types(a, b, old):
    """JAX arrays of two dtypes"""
    return a.dtype != b.dtype


def within_tolerance(a, b, old):
    """within `rtol=1e-07`"""
    return not old and np.allclose(a, b, rtol=1e-7, atol=0)


def jax_arrays(rng):
    import jax.numpy as jnp

    # Few shapes and types, since JAX compiles for each pair.
    first = rng.choice(["float32", "float32", "bfloat16", "int32"])
    second = first if rng.random() < 0.7 else "float32"
    a, b = pair(rng, shapes=[(), (0,), (3,), (3,), (1, 3)])
    a, b = [np.full(3, 2**24 + 1)] * 2 if rng.random() < 0.1 else (a, b)
    return (
        jnp.asarray(np.asarray(x).real.astype(jnp.dtype(t))) for x, t in ((a, first), (b, second))
    )


@pytest.mark.parametrize(
    ("rule", "condition", "differences"),
    [
        ("allclose", "jnp.allclose(a, b)", [shapes]),
        ("allclose", "jnp.all(a == b)", [shapes, nan_against_nan, within_tolerance]),
        (
            "array-equal",
            "jnp.array_equal(a, b)",
            [nan_against_nan, scalar_against_array, jax_types],
        ),
    ],
)
def test_jax(rule, condition, differences):
    installed("jax")
    old = f"import jax.numpy as jnp\nassert {condition}\n"
    # JAX starts threads, after which a fork in a later test could deadlock.
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        apart.submit(assert_differences, rule, old, jax_arrays, differences, count=2000).result()


def test_message_stands_above_torchs_own_report():
    installed("torch")
    old = 'import torch\nassert torch.equal(torch.ones(2), torch.zeros(2)), "100% {off}"\n'
    with pytest.raises(AssertionError, match=r"^100% \{off\}\nTensor-likes are not equal"):
        exec(migrate(old))
