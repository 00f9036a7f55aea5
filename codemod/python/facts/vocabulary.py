"""What the functions of the numerical libraries do with data, as tables.

A name stands for the function and for the method alike: `np.ravel(x)` and `x.ravel()`.
"""

import re

from codemod.core import names
from codemod.python.libraries import LIBRARIES

# From here on, rtol=1e-07 accepts a whole number that is off by one.
HUGE = 10**7
DATE = re.compile(r"\d{4}[-:/]\d\d")

NUMERIC_PACKAGES = names("scipy math cmath") | {row.package for row in LIBRARIES.values()}
NUMERIC_BUILTINS = names("abs sum round pow int bool float complex len range")
TEST_FRAMEWORKS = names(
    "pytest unittest absl parameterized hypothesis mock nose chex ddt typing_extensions"
)
# Their arrays may refuse to become NumPy's.
FOREIGN_PACKAGES = names("cupy tensorflow mxnet") | {
    row.package for row in LIBRARIES.values() if row.array_class
}

# These yield text or objects, none of which is NaN or NaT.
TEXT_CALLS = names(
    "str repr bytes object set frozenset type str_ bytes_ Fraction datetime timedelta date "
    "decode encode splitlines tobytes format join strip lower upper"
)
OBJECT_MODULES = ("numpy.char.", "numpy.strings.", "datetime.", "pathlib.", "os.path.")
# These yield something other than plain numbers, which may hold NaN or NaT.
NON_NUMERIC_CALLS = names(
    "dict object_ datetime64 timedelta64 date_range to_datetime Decimal recarray chararray keys"
)
NON_NUMERIC_MODULES = ("numpy.rec.", "pandas.", "sympy.")
NON_NUMERIC_MEMBERS = names("columns dtype dtypes names name categories")
HUGE_CALLS = names("iinfo factorial comb perm")
# What these yield depends on a file or a function.
OPAQUE_CALLS = names(
    "load loadtxt genfromtxt fromfile frombuffer fromfunction loadmat memmap vectorize "
    "apply_along_axis"
)

# Their result is a plain array of their own library, whatever they are given.
CONVERTERS = names("array asarray ascontiguousarray to_tensor tensor as_tensor from_numpy")
# Their result has the elements of their first argument, at the same places.
COPIES = CONVERTERS | names(
    "asanyarray asfortranarray copy deepcopy clone detach cpu contiguous numpy astype cast "
    "tolist list tuple float16 float32 float64 int8 int16 int32 int64 uint8 double half long"
)
# Their result has all the elements of their first argument, in another shape or order.
REARRANGERS = names(
    "asmatrix matrix sorted reversed sort reshape ravel flatten squeeze unsqueeze expand_dims "
    "transpose T t swapaxes moveaxis rollaxis roll flip fliplr flipud rot90 atleast_1d "
    "atleast_2d atleast_3d concatenate concat cat stack hstack vstack dstack column_stack block"
)
# Their result holds elements of these positional arguments, and nothing else but zeros.
SELECTORS = {
    **dict.fromkeys(COPIES | REARRANGERS, slice(1)),
    **dict.fromkeys(
        names(
            "enumerate unique tile repeat take take_along_axis delete diag diagonal triu tril "
            "split array_split resize broadcast_to fromiter choice permutation partition "
            "amin amax masked_array item"
        ),
        slice(1),
    ),
    **dict.fromkeys(names("full full_like"), slice(1, 2)),
    **dict.fromkeys(names("where compress extract select choose"), slice(1, 3)),
    **dict.fromkeys(
        names("zip append insert meshgrid intersect1d union1d setdiff1d min max next"), slice(None)
    ),
}
# They only add, subtract, multiply and round: finite numbers stay finite, and whole ones whole.
ARITHMETIC = names(
    "abs absolute negative add subtract multiply dot matmul outer inner kron trace sum cumsum "
    "diff square round floor ceil maximum minimum clip arange range"
)
COUNTS = names("len size ndim numel dim nbytes itemsize nnz")
# Whatever they are given, they yield booleans, counts or indices.
SMALL_RESULTS = COUNTS | names(
    "all any bool bool_ isnan isinf isfinite isclose isin logical_and logical_or logical_not "
    "logical_xor equal not_equal less greater less_equal greater_equal "
    "shape argmax argmin argsort argwhere nonzero flatnonzero count_nonzero searchsorted randperm"
)
# Given finite numbers, they yield finite floats.
FINITE_RESULTS = names("linspace uniform normal float sin cos tanh arctan arctan2 hypot")
FLOAT_RESULTS = names(
    "float complex sqrt exp log log2 log10 log1p sin cos tan tanh arcsin arccos arctan arctan2 "
    "hypot mean median std var norm inv solve divide true_divide logspace empty linspace uniform "
    "normal"
)

# Their first argument is a shape, and this is every element.
FILLED_WITH_CONSTANT = names("zeros ones")
FILLED_LIKE = names("zeros_like ones_like")
IDENTITIES = names("eye identity")
RANDOM_FLOATS = names(
    "rand randn random random_sample standard_normal uniform normal rand_like randn_like"
)
# If their result has several elements, two of them differ.
VARIED_RESULTS = RANDOM_FLOATS | IDENTITIES | names("arange range")
RANDOM_INTEGERS = names("randint integers")
# Their first argument is a shape. `rand` and `randn` may also take it spread out.
TAKE_SHAPE = FILLED_WITH_CONSTANT | names(
    "empty full rand randn random random_sample standard_normal"
)
# Given no axis, they yield one number.
REDUCERS = names("sum mean median prod max min std var norm")
# Their result has at least one dimension.
WITH_DIMENSIONS = names(
    "narrow unsqueeze expand_dims atleast_1d atleast_2d cat concat concatenate stack hstack vstack "
    "dstack column_stack argsort unique flatnonzero repeat diag eye identity outer toarray "
    "sorted shape arange range linspace logspace ravel flatten randperm"
)
# Their result has the shape of their only argument.
ELEMENTWISE = FILLED_LIKE | names(
    "abs absolute negative square round floor ceil sqrt exp log sin cos tan tanh isnan isfinite"
)
# They yield a tensor only if they are given tensors.
JOINERS = names("stack cat concat concatenate")
# They yield a tuple or a list of arrays, or may.
YIELD_SEVERAL = names("nonzero split array_split meshgrid shape broadcast_arrays unravel_index")

# They change their receiver, or their first argument.
IN_PLACE = names(
    "fill put putmask place copyto fill_diagonal put_along_axis itemset resize shuffle at "
    "insert pop remove clear update setdefault set_value"
)

# Where a dtype may stand among a call's arguments, without the receiver.
DTYPE_POSITIONS = {
    **dict.fromkeys(names("astype cast view to type"), 0),
    **dict.fromkeys(names("array asarray to_tensor zeros ones empty"), 1),
    "full": 2,
}
WHOLE_DTYPE = re.compile(r"u?int(?:\d*|p|c|_)|long|[<>|=]?[iu]\d?")
FLOAT_DTYPE = re.compile(r"b?float\d*|complex\d*|double|half|single|[<>|=]?[fc]\d*")
TEXT_DTYPE = re.compile(r"[<>|=]?[SUa]\d*|(?:str|string|bytes|unicode)_?")
OTHER_DTYPE = re.compile(
    r"[<>|=]?(?:[OVT]\d*|[Mm]8.*)|(?:object|void)_?|(?:datetime|timedelta)64.*|StringDType|.*,.*"
)
# torch's other names for a dtype, as methods and in `dtype=`.
TORCH_DTYPES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "long": "int64",
    "int": "int32",
    "bool": "bool",
}
KEEP_DTYPE = FILLED_LIKE | names(
    "clone copy detach cpu contiguous reshape flatten squeeze unsqueeze transpose t T rand_like "
    "randn_like"
)
# A function, a dtype or a device of one of these names makes a value that needs care.
MARKS = names("bfloat16 meta as_subclass complex")
# These methods and attributes are an array's, and never yield None.
NEVER_NONE = names(
    "cpu cuda detach clone numpy to contiguous view reshape flatten ravel squeeze unsqueeze "
    "transpose t T mT permute float double half long astype tolist item sum abs real imag shape "
    "to_dense toarray"
)
