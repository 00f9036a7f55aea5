"""Count the macros that look like glog's under a prefix which the settings do not name."""

import re
from collections import Counter
from collections.abc import Mapping

from codemod.core import Settings
from codemod.cpp.families import GLOG, TORCH, glog_names, target

# The D of `MY_DCHECK` is no part of a prefix.
_LOOKALIKE = re.compile(rf"(\w*[A-Z_])(?<![DPQ])(?:{'|'.join(GLOG.checks)}|LOG|LOG_IF)")
# It starts at the end of the name, since `re` finds a literal far faster than a word.
_CALL = re.compile(r"(?:CHECK\w*+|LOG\w*+(?=\(FATAL))(?=\(([^;]*))")
# Follows the name of a macro in a count of the uses that have a message streamed into them.
_STREAMED = " <<"


def count_uses(text: str, settings: Settings) -> Counter[str]:
    """`MY_CHECK(a); MY_CHECK(b) << "why";` is one `MY_CHECK` and one `MY_CHECK <<`."""
    uses: Counter[str] = Counter()
    for call in _CALL.finditer(text):
        line = text[text.rfind("\n", 0, call.start()) + 1 : call.end()]
        name = re.split(r"\W", line)[-1]
        is_read = name in glog_names(settings) or name in target(settings).macros | TORCH.checks
        is_code = "//" not in line and not line.endswith(f"define {name}")
        if is_code and _LOOKALIKE.fullmatch(name) and not is_read:
            uses[name + _STREAMED if re.search(r'\)\s*<<\s*"', call[1]) else name] += 1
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
