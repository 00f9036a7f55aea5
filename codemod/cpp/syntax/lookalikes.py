"""Tell glog's macros from those that only look like them, by a search of the text."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from codemod.core import Notice, Settings, Source
from codemod.cpp.families import GLOG, TORCH, glog_names, target
from codemod.cpp.syntax.sites import CALLED

# The D of `MY_DCHECK` is no part of a prefix.
_LOOKALIKE = re.compile(rf"(\w*[A-Z_])(?<![DPQ])(?:{'|'.join(GLOG.checks)}|LOG|LOG_IF)")
# It starts inside the name, since `re` finds a literal far faster than a word.
_CALL = re.compile(rf"(?:CHECK\w*+|LOG_ASSERT|LOG\w*+(?=\(FATAL))(?={CALLED}([^;]{{0,500}}))")
_LITERAL = re.compile(r'[\s\\(]*(?:\w*"|true\b|/[*/])')
_STREAMS_TEXT = re.compile(r'\)\s*<<\s*"')
_NAME_CHARACTERS = ascii_letters + digits + "_"
_LONGEST_LINE = 200


def may_call_checks(text: str, settings: Settings) -> bool:
    """False of `CUDA_CHECK(call)`, and of a `TORCH_CHECK` whose condition is no literal."""
    for _, name, rest in _calls(text):
        if name in glog_names(settings) or (name.startswith(TORCH.check) and _LITERAL.match(rest)):
            return True
    return False


def unread_families(source: Source, settings: Settings) -> Iterator[Notice]:
    """For `MY_CHECK(a) << "why";`. Without a `<<`, as for `CUDA_CHECK(call);`, it is not glog's."""
    known, written = glog_names(settings), target(settings).macros | TORCH.checks
    for lead, name, rest in _calls(source.text):
        is_code = "//" not in lead and not lead.endswith("define ")
        is_unread = is_code and name not in known and name not in written
        if is_unread and _STREAMS_TEXT.search(rest) and (found := _LOOKALIKE.fullmatch(name)):
            advice = f"If they abort as glog's do, --glog-prefix {found[1]} takes them"
            yield Notice(source.path, f"{found[1]}CHECK and the like are not read. {advice}")


def _calls(text: str) -> Iterator[tuple[str, str, str]]:
    """For each call: what leads up to it on its line, its name, and the rest of its statement."""
    for call in _CALL.finditer(text):
        line = text[max(call.start() - _LONGEST_LINE, 0) : call.end()].rpartition("\n")[2]
        lead = line.rstrip(_NAME_CHARACTERS)
        yield lead, line[len(lead) :], call[1]
