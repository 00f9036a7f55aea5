"""The rewritten files in the shadow, and finding the rewrites that break a unit."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cache

from codemod.core import NEWLINE, FileError, Finding, Outcome, Status, splice
from codemod.core.engine import edits_of
from codemod.core.ignores import with_ignore_comment
from codemod.verify.compiler.blame import errors_in
from codemod.verify.compiler.database import Unit
from codemod.verify.compiler.shadow import Result, Shadow
from codemod.verify.compiler.track import Track

DOES_NOT_COMPILE = "the rewrite does not compile"
_LONGEST_COMMENT = 120

# The file's real path and the site's offset.
_Site = tuple[str, int]
# In the place of an offset: the includes that a file gains.
_INCLUDES = -1


def rewrites(outcome: Outcome) -> list[Finding]:
    return [finding for finding in outcome.findings if finding.status is Status.FIXABLE]


def _adds_include(finding: Finding) -> bool:
    return any("#include" in edit.text for edit in finding.new_imports)


class Trial:
    """Changes the outcomes in `files` as rewrites prove to fail."""

    def __init__(self, files: dict[str, Outcome], shadow: Shadow, track: Track) -> None:
        self._files = files
        self._shadow = shadow
        self._track = track

    def lay_out(self) -> None:
        for path in self._files:
            self._write(path)

    def drop_culprits(self, failures: Iterable[tuple[Unit, Collection[str], Result]]) -> bool:
        """Each failure comes with the changed files that its unit reads. False if none is found."""
        before = dict(self._files)
        culprits: dict[_Site, str] = {}
        unexplained = []
        for unit, paths, result in failures:
            blamed = dict(reversed(list(self._blamed(result))))
            culprits |= blamed
            unexplained += [] if blamed else [(unit, sorted(paths))]
        for site, message in culprits.items():
            self._refuse(site, message)
        # An error that names no site may only follow from one that does.
        if not culprits:
            for unit, paths in self._track(unexplained, len(unexplained), "Finding what fails"):
                self._search(unit, paths)
        return self._files != before

    def _write(self, path: str, omitted: Collection[_Site] = ()) -> None:
        source, findings = self._files[path].source, rewrites(self._files[path])
        assert source
        skipped = {f.edit for f in findings if (path, f.start) in omitted}
        edits = [edit for edit in edits_of(source, findings) if edit not in skipped]
        text = source.text if (path, _INCLUDES) in omitted else splice(source.text, edits)
        self._shadow.write(path, source.encode(text))

    def _blamed(self, result: Result) -> Iterable[tuple[_Site, str]]:
        for error in errors_in(result.output):
            sites = (
                self._site_at(path, line) for path, line in error.places if path in self._files
            )
            if site := next(filter(None, sites), None):
                yield site, error.message

    def _site_at(self, path: str, line: int) -> _Site | None:
        """The one rewrite that covers this line of the new text."""
        source, findings = self._files[path].source, rewrites(self._files[path])
        assert source
        shift, covering, sites = 0, [], {finding.edit: finding.start for finding in findings}
        for edit in edits_of(source, findings):
            first, breaks = source.line(edit.start) + shift, len(NEWLINE.findall(edit.text))
            if edit in sites and first <= line <= first + breaks:
                covering.append(sites[edit])
            shift += breaks - (source.line(edit.end) - source.line(edit.start))
        return (path, covering[0]) if len(covering) == 1 else None

    def _search(self, unit: Unit, paths: list[str]) -> None:
        """Find by halves the first include, or else rewrite, with which the unit fails."""
        found = [(path, finding) for path in paths for finding in rewrites(self._files[path])]
        includes = [*dict.fromkeys((path, _INCLUDES) for path, f in found if _adds_include(f))]
        changes = [*includes, *((path, finding.start) for path, finding in found)]

        @cache
        def result_with(count: int) -> Result:
            for path in paths:
                self._write(path, set(changes[count:]))
            return self._shadow.compile(unit)

        def fails_with(count: int) -> bool:
            return not result_with(count).succeeded

        counts = range(len(changes) + 1)
        suspects = counts[1 : len(includes) + 1]
        if not fails_with(len(includes)):
            suspects = counts[len(includes) + 1 :]
        for count in suspects[bisect_left(suspects, True, key=fails_with) :][:1]:
            path, start = changes[count - 1]
            if start == _INCLUDES:
                self._refuse_includes(path, result_with(count).first_error)
            else:
                self._refuse((path, start), result_with(count).first_error)

    def _refuse_includes(self, path: str, message: str) -> None:
        error = FileError(
            f"does not compile with the new include ({message}): "
            "mend that in the build, or set --enforce-header"
        )
        self._files[path] = self._files[path]._replace(findings=(), error=error)

    def _refuse(self, site: _Site, message: str) -> None:
        path, start = site
        outcome = self._files[path]
        source = outcome.source
        assert source
        short = message if len(message) <= _LONGEST_COMMENT else message[:_LONGEST_COMMENT] + "..."
        findings = (
            with_ignore_comment(
                source,
                f.left(DOES_NOT_COMPILE, message),
                f"does not compile: {short}",
                outcome.width,
            )
            if f.start == start and f.status is Status.FIXABLE
            else f
            for f in outcome.findings
        )
        self._files[path] = outcome._replace(findings=tuple(findings))
