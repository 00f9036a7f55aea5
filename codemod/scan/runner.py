"""A file -> its outcome: read, prefilter, apply the rules."""

from functools import partial

from codemod import rules
from codemod.core import Evidence, FileError, Language, Outcome, RunError, Settings, Source
from codemod.core.errors import ProbedError
from codemod.core.generated import is_generated
from codemod.core.ignores import MARKER
from codemod.files.reading import SOURCES, decode, holds_probes, read_bytes, refuse_binary
from codemod.scan.discover import Job


def examine(job: Job, data: bytes | None = None) -> Outcome:
    """`data` stands in for the file's bytes. What goes wrong becomes the outcome's error."""
    nothing = Outcome(job.path, job.settings)
    if not rules.may_run(job.language, job.settings):
        return nothing
    try:
        if data is None:
            data = read_bytes(job.path)
        if not _is_worth_parsing(job, data):
            return nothing
        return judge(decode(job.path, job.language, data), job.settings, Evidence())
    except FileError as error:
        return nothing._replace(error=error)
    except MemoryError:
        return nothing._replace(error=FileError("too large or too deeply nested for the memory"))
    except RunError:
        raise
    except Exception as error:
        # One odd file must not cost the user the rest of the run.
        return nothing._replace(error=FileError(f"a bug in codemod, please report it: {error!r}"))


def _is_worth_parsing(job: Job, data: bytes) -> bool:
    refuse_binary(data)
    if job.language is Language.PYTHON and holds_probes(data):
        raise ProbedError(
            "holds the probes of a --verify run: once that has ended, "
            "`codemod run` on the file takes them out"
        )
    if rules.checks_ignores(job.settings) and MARKER.encode() in data:
        return True
    triggers = partial(rules.triggers, job.language, job.settings)
    return SOURCES[job.language].may_hold_sites(data, triggers)


def judge(source: Source, settings: Settings, evidence: Evidence) -> Outcome:
    """Apply the rules, with all that the project around the file shows."""
    from codemod.files import headers
    from codemod.formatters import clang_style, style
    from codemod.settings import shipping

    path = source.path
    if is_generated(source):
        return Outcome(path, settings, generated=True)
    line_width = clang_style.line_width if source.language is Language.CPP else style.line_width
    return rules.apply(
        source,
        settings,
        line_width(path, settings),
        evidence,
        headers.project_around(path),
        style.ProjectOnDisk(path),
        is_test=shipping.is_test(path, settings),
        is_shipped=shipping.is_shipped(path, settings),
    )


def reexamine(outcome: Outcome, evidence: Evidence) -> Outcome:
    """The same sites, judged with what the tests or the compiler showed."""
    from codemod.formatters.layout import laid_out

    assert outcome.source
    starts = {finding.start for finding in outcome.findings}
    findings = judge(outcome.source, outcome.settings, evidence).findings
    revised = outcome._replace(findings=tuple(f for f in findings if f.start in starts))
    (revised,) = laid_out([revised])
    return revised
