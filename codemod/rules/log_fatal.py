"""`LOG(FATAL)` -> `PADDLE_THROW`, and `LOG_IF(FATAL, c)` -> a test that `c` is false."""

from codemod.core import Finding, Leave, Reason, Rule, Trigger
from codemod.cpp.emit import conversion
from codemod.cpp.facts.hazards import QUIET, refuse_without_target
from codemod.cpp.families import LOGS
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording.streams import streamed_values

NO_EQUIVALENT = Reason(
    "this variant depends on the build, a counter or errno, and a throw does not",
    "make it a LOG(FATAL) to convert it",
)


def judge(site: CppSite) -> Finding | None:
    if site.name not in LOGS or not site.is_glog:
        return None
    refuse_without_target(site)
    severity = site.inside.words[0]
    if severity == "QFATAL":
        raise Leave(QUIET)
    if severity != "FATAL" or site.name not in ("LOG", "LOG_IF"):
        raise Leave(NO_EQUIVALENT)
    if site.name == "LOG":
        conversion.arguments(site, 1)
        return conversion.failure(site, streamed_values(site))
    _, condition = conversion.arguments(site, 2)
    return conversion.check(site, condition, streamed_values(site), expected=False)


RULE = Rule(
    "log-fatal",
    "LOG(FATAL) -> PADDLE_THROW",
    lambda _: [Trigger(frozenset({"FATAL"}), pattern=r"[\s\\]*+[,)/]")],
    judge,
)
