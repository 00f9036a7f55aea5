"""Count the macros that look like glog's under a prefix which the settings do not name."""

import re
from collections import Counter
from collections.abc import Mapping

from codemod.cpp.families import GLOG, TORCH
from codemod.cpp.syntax.sites import CppFile

_FATAL_CHECKS = "|".join(GLOG.checks)
# The D of `MY_DCHECK` is no part of a prefix.
_LOOKALIKE = re.compile(rf"(\w*[A-Z_])(?<![DPQ])({_FATAL_CHECKS}|LOG|LOG_IF)")
# Follows the name of a macro in a count of the uses that have a message streamed into them.
_STREAMED = " <<"


def count_uses(file: CppFile) -> Counter[str]:
    """`MY_CHECK(a); MY_CHECK(b) << "why";` is one `MY_CHECK` and one `MY_CHECK <<`."""
    tokens, words = file.tokens, file.tokens.words
    candidates = {word for word in tokens.uses if "CHECK" in word or "LOG" in word}
    uses: Counter[str] = Counter()
    for at in tokens.indices(candidates - file.macros - GLOG.other_checks - TORCH.checks):
        found = _LOOKALIKE.fullmatch(words[at])
        closing = tokens.partner(at + 1) if found and words[at + 1] == "(" else None
        if not found or not closing or ("LOG" in found[2] and words[at + 2] != "FATAL"):
            continue
        if words[closing + 1] == "<<":
            uses[words[at] + _STREAMED] += 1
        else:
            uses[words[at]] += 1
    return uses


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
