"""Tell glog's macros from those that only look like them, by a search of the text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from string import ascii_letters, digits

from codemod.core import Settings
from codemod.cpp.families import GLOG, TORCH, glog_names, target
from codemod.cpp.syntax.sites import CALLED

# The D of `MY_DCHECK` is no part of a prefix.
_LOOKALIKE = re.compile(rf"(\w*[A-Z_])(?<![DPQ])(?:{'|'.join(GLOG.checks)}|LOG|LOG_IF)")
# It starts inside the name, since `re` finds a literal far faster than a word.
_CALL = re.compile(rf"(?:CHECK\w*+|LOG_ASSERT|LOG\w*+(?=\(FATAL))(?={CALLED}([^;]{{0,500}}))")
_LITERAL = re.compile(r'[\s\\(]*(?:\w*"|true\b|/[*/])')
_NAME_CHARACTERS = ascii_letters + digits + "_"
_LONGEST_LINE = 200
# Follows the name of a macro in a count of the uses that have a message streamed into them.
_STREAMED = " <<"


def may_call_checks(text: str, settings: Settings) -> bool:
    """False of `CUDA_CHECK(call)`, and of a `TORCH_CHECK` whose condition is no literal."""
    for _, name, rest in _calls(text):
        if name in glog_names(settings) or (name.startswith(TORCH.check) and _LITERAL.match(rest)):
            return True
    return False


def count_uses(text: str, settings: Settings) -> Counter[str]:
    """`MY_CHECK(a); MY_CHECK(b) << "why";` is one `MY_CHECK` and one `MY_CHECK <<`."""
    known, written = glog_names(settings), target(settings).macros | TORCH.checks
    uses: Counter[str] = Counter()
    for lead, name, rest in _calls(text):
        is_code = "//" not in lead and not lead.endswith("define ")
        if is_code and name not in known and name not in written and _LOOKALIKE.fullmatch(name):
            uses[name + _STREAMED if re.search(r'\)\s*<<\s*"', rest) else name] += 1
    return uses


def _calls(text: str) -> Iterator[tuple[str, str, str]]:
    """For each call: what leads up to it on its line, its name, and the rest of its statement."""
    for call in _CALL.finditer(text):
        line = text[max(call.start() - _LONGEST_LINE, 0) : call.end()].rpartition("\n")[2]
        lead = line.rstrip(_NAME_CHARACTERS)
        yield lead, line[len(lead) :], call[1]


def by_prefix(uses: Mapping[str, int]) -> Counter[str]:
    """Adds up a whole run. Without any `<<`, as for `CUDA_CHECK(call);`, a family is not glog's."""
    totals: Counter[str] = Counter()
    streaming = set()
    for use, count in uses.items():
        if found := _LOOKALIKE.fullmatch(use.removesuffix(_STREAMED)):
            totals[found[1]] += count
            if use.endswith(_STREAMED):
                streaming.add(found[1])
    return Counter({prefix: totals[prefix] for prefix in sorted(streaming)})
