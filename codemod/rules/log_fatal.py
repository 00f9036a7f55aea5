"""`LOG(FATAL)` -> `PADDLE_THROW`, and `LOG_IF(FATAL, c)` -> a test that `c` is false."""

from codemod.core import Finding, Leave, Rule, Trigger
from codemod.cpp.emit import conversion, forms
from codemod.cpp.facts.death_tests import DEATH_TESTS
from codemod.cpp.facts.hazards import QUIET
from codemod.cpp.families import LOGS
from codemod.cpp.syntax.sites import Site
from codemod.cpp.wording import messages
from codemod.cpp.wording.diagnosis import Diagnoser
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.streams import authors_text, streamed_values

NO_TWIN = (
    "this variant depends on the build, a counter or errno, and a throw does not; "
    "make it a LOG(FATAL) to convert it"
)


def judge(site: Site) -> Finding | None:
    if site.name not in LOGS or not site.is_glog:
        return None
    if site.name not in ("LOG", "LOG_IF") or site.inside.words[0] != "FATAL":
        raise Leave(QUIET if site.inside.words[0] == "QFATAL" else NO_TWIN)
    _, *conditions = conversion.arguments(site, 1 if site.name == "LOG" else 2)
    streamed = streamed_values(site)
    if not conditions:
        return conversion.failure(site, authors_text(site, streamed))
    form = forms.for_truth(site, conditions[0], expected=False)
    found = Diagnoser(site, Printer(site, [*conditions, *streamed])).of_truth(conditions[0], False)
    return conversion.convert(
        site, form, messages.for_check(site, found, authors_text(site, streamed))
    )


RULE = Rule(
    "log-fatal",
    "LOG(FATAL) -> PADDLE_THROW",
    lambda _: [Trigger(frozenset({"FATAL"})), DEATH_TESTS],
    judge,
)
