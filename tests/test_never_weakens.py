"""After a plain run, no assertion that failed passes. On the real NumPy, pandas, torch and JAX."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from differential import differences
from in_memory import migrate
from libraries import installed

HEAD = "import numpy as np"
NUMBERS = [
    ["np.array([np.nan, 1.0])", "np.full(2, np.nan)", "np.nan", "np.zeros(2) / 0", "np.ones(2)"],
    [
        "np.array([np.inf, 1.0])",
        "np.full(2, -np.inf)",
        "np.inf",
        "np.ones(2) / 0",
        "np.array([2, 1])",
    ],
    ["np.array([])", "np.zeros((0, 2))", "[]", "7", "np.array(7)", "np.float64(7)"],
    ["np.array([3, 3])", "np.full((2, 2), 3.0)", "[3, 3]", "(3, 3)", "3", "np.array(3)", "[3]"],
    ["np.array([1, 2])", "[1, 2]", "np.arange(1, 3)", "np.array([1.0, 2.001])", "range(1, 3)"],
    [
        "np.array([1.5, 2.5])",
        "np.array([1.5, 2.5]) + 1e-6",
        "np.float32([1.5, 2.5])",
        "[1.5, 2.75]",
    ],
    ["np.array([0.7], 'float32')", "0.7", "np.array([0.7])", "1e-9", "np.zeros(1)"],
    ["np.array([2**40, 1])", "np.array([2**40 + 1, 1])", "[2**40, 1]", "np.arange(2) * 2**40 + 1"],
    ["np.array([True, False])", "np.array([1, 0], 'uint8')", "np.array([1 + 0j, 0])", "True"],
]
OTHERS = [
    ["np.array(['NaT', '2020'], 'datetime64[Y]')", "np.datetime64('NaT')", "np.timedelta64('NaT')"],
    ["None", "np.array([])", "np.array([None, None])", "np.array([np.nan, 1], dtype=object)"],
    ["np.array(['a', 'a'])", "'a'", "['a', 'a']", "np.array(['a', 'b'])", "np.array([b'a', b'a'])"],
]
LABELLED = [
    ["pd.Series([1, 2])", "pd.Series([1, 2], index=['x', 'y'])", "np.array([1, 2])"],
    ["pd.DataFrame({'x': [1, 2]})", "pd.DataFrame({'y': [1, 2]})", "pd.DataFrame({'x': [1, 3]})"],
]
EQUALITIES = [
    "assert ({a} == {b}).all()",
    "assert np.all({a} == {b})",
    "assert not np.any({a} != {b})",
    "assert np.equal({a}, {b}).all()",
]
OTHER_FORMS = [
    "assert np.allclose({a}, {b})",
    "assert np.isclose({a}, {b}, 1e-3, atol=0, equal_nan=True).all()",
    "assert np.array_equal({a}, {b})",
    "assert np.array_equal({a}, {b}, equal_nan=True)",
    "assert ({a} < {b}).all()",
    "assert np.all({a} > {b})",
    "assert np.abs({a} - {b}).max() <= 0.01",
    "assert (abs({a} - {b}) < 0.01).all()",
    "np.testing.assert_almost_equal({a}, {b})",
    "np.testing.assert_array_almost_equal({a}, {b}, 2)",
]


def may_be_hidden(code):
    """All but the types of which docs/limits.md says that the source must show them."""
    return not code.startswith(("[", "(", "range")) and "float32" not in code


def is_excused(case):
    """By `rtol=1e-07`, or since the old statement raised on a type although its claim was true."""
    a, b = np.asarray(case.a), np.asarray(case.b)
    if "assert_allclose" in case.new and "rtol" not in case.new:
        is_shown_whole = a.dtype.kind == b.dtype.kind == "i" and "2**40" in case.old
        if a.size and b.size and not is_shown_whole and np.allclose(a, b, rtol=1e-7, atol=0):
            return not np.all(a == b) or a.shape == b.shape
    try:
        exec(case.old, {"a": case.a, "b": case.b})
    except (AttributeError, TypeError):
        if "<" in case.old or ">" in case.old:
            return bool(a.size and b.size and (a == a).all() and (b == b).all())
        is_nan_equal = "equal_nan=True" in case.old
        return a.shape == b.shape and bool(np.all((a == b) | (is_nan_equal & (a != a) & (b != b))))
    except ValueError:
        # NumPy's own assertion raises on an array of complex numbers against a scalar.
        return "almost_equal" in case.old and bool(np.all(a == b))
    except AssertionError:
        return False


def assert_never_weakened(head, form, families, count=700, hidden=may_be_hidden, **settings):
    weakened, broken, agreed = differences(head, form, families, count, hidden, **settings)
    weakened = [case for case in weakened if not is_excused(case)]
    assert not weakened, "\n\n".join(map(str, weakened[:5]))
    # The form was rewritten often enough, with both verdicts, for that to mean something.
    assert min(agreed[True], agreed[False]) >= 5
    assert len(broken) < agreed[True]


@pytest.mark.parametrize("form", EQUALITIES + OTHER_FORMS)
def test_numpy(form):
    assert_never_weakened(HEAD, form, NUMBERS + OTHERS)


@pytest.mark.parametrize("form", EQUALITIES[:2])
@pytest.mark.parametrize("settings", [{"exact": True}, {"rules": frozenset({"allclose"})}])
def test_equality_under_other_settings(form, settings):
    assert_never_weakened(HEAD, form, NUMBERS + OTHERS, **settings)


@pytest.mark.parametrize(
    "form",
    ["assert np.all({a} == {b})", "assert np.all(abs({a} - {b}) < 0.01)", OTHER_FORMS[0]],
)
def test_pandas(form):
    installed("pandas")
    assert_never_weakened(f"{HEAD}\nimport pandas as pd", form, LABELLED + NUMBERS[4:5], count=300)


def test_concise_does_weaken():
    """So the comparison can find what it looks for."""
    weakened, _, _ = differences(HEAD, OTHER_FORMS[2], NUMBERS, 200, concise=True)
    assert [case for case in weakened if not is_excused(case)]


TENSORS = [
    ["torch.tensor([float('nan'), 1])", "torch.zeros(2) / 0", "torch.ones(2)", "torch.ones(2) / 0"],
    ["torch.zeros(0)", "torch.tensor(3.0)", "torch.full((2,), 3.0)", "torch.tensor([3, 3])"],
    [
        "torch.tensor([2**40, 1])",
        "torch.tensor([2**40 + 1, 1])",
        "torch.tensor([2**40, 1]).double()",
    ],
    ["torch.ones(2).double()", "(torch.ones(2) + 5e-5).double()", "torch.ones(2) + 5e-3"],
    ["torch.ones(2).half()", "(torch.ones(2) + 1e-2).half()", "torch.ones(2).bfloat16()"],
]


@pytest.mark.xdist_group("tensors")
@pytest.mark.parametrize(
    "form",
    [
        "assert torch.allclose({a}, {b})",
        "assert torch.equal({a}, {b})",
        "assert ({a} == {b}).all()",
        "assert ({a} - {b}).abs().max() < 0.001",
        "torch.testing.assert_allclose({a}, {b}, 1e-3, 0, equal_nan=False)",
    ],
)
def test_torch(form):
    installed("torch")
    weakened, _, agreed = differences("import torch", form, TENSORS, 900)
    assert not weakened, "\n\n".join(map(str, weakened[:5]))
    assert min(agreed[True], agreed[False]) >= 3


JAX_ARRAYS = [
    [
        "jnp.array([jnp.nan, 1])",
        "jnp.array([2.0, 1.0])",
        "jnp.array([2, 1])",
        "jnp.full(2, jnp.nan)",
    ],
    ["jnp.array(True)", "jnp.array([True, True])", "jnp.zeros(0)", "jnp.array([0.1, 1])", "0.1"],
]


def check_jax():
    for form in ("jnp.allclose({a}, {b})", "jnp.array_equal({a}, {b})", "jnp.all({a} == {b})"):
        assert_never_weakened("import jax.numpy as jnp", f"assert {form}", JAX_ARRAYS, count=200)


def test_jax():
    installed("jax")
    # JAX starts threads, after which a fork in a later test could deadlock.
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        apart.submit(check_jax).result()


@pytest.mark.xdist_group("tensors")
def test_message_stands_above_torchs_own_report():
    installed("torch")
    old = 'import torch\nassert torch.equal(torch.ones(2), torch.zeros(2)), "100% {off}"\n'
    with pytest.raises(AssertionError, match=r"^100% \{off\}\nTensor-likes are not equal"):
        exec(migrate(old))
