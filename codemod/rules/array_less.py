"""`(a < b).all()` -> `assert_array_less`."""

from codemod.core.finding import Finding
from codemod.python.emit import conversion
from codemod.python.emit.conversion import ARRAY_LESS, Target
from codemod.python.syntax.comparisons import Kind
from codemod.python.syntax.sites import Site


def judge(site: Site) -> Finding | None:
    comparison = conversion.comparison_of(site, Kind.LESS)
    if comparison is None:
        return None
    target = Target(ARRAY_LESS, notes=("NaN on both sides now passes",))
    return conversion.convert(site, comparison, target)
