"""torch's comparisons -> `torch.testing.assert_close`."""

from codemod.core import Finding, Kind, Leave, Rule
from codemod.python.emit.conversion import convert, faithful
from codemod.python.facts.hazards import comparison_of, refuse_hazards
from codemod.python.libraries import TORCH
from codemod.python.syntax.comparisons import triggers
from codemod.python.syntax.sites import Site

NO_ORDERING = "torch.testing has no assertion about an ordering; keep it, and give it a message"
_KINDS = (Kind.CLOSE, Kind.ARRAY_EQUAL, Kind.EQUAL, Kind.LESS)


def judge(site: Site) -> Finding | None:
    if not (comparison := comparison_of(site, [TORCH], *_KINDS)):
        return None
    if comparison.kind not in TORCH.twins:
        raise Leave(NO_ORDERING)
    refuse_hazards(site, comparison)
    return convert(site, comparison, faithful(site, comparison))


RULE = Rule(
    "assert-close",
    "torch.allclose and torch.equal -> torch.testing.assert_close",
    lambda _: triggers([TORCH], *_KINDS),
    judge,
)
