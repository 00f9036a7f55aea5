"""The rewritten files in the shadow, and finding the rewrites that break a unit."""

from bisect import bisect_left
from collections.abc import Collection, Iterable

from codemod.core import NEWLINE, FileError, Finding, Outcome, Status, splice
from codemod.core.engine import edits_of
from codemod.core.ignores import with_ignore_comment
from codemod.verify.compiler.blame import errors_in
from codemod.verify.compiler.database import Unit
from codemod.verify.compiler.shadow import Result, Shadow

DOES_NOT_COMPILE = "the rewrite does not compile"
_LONGEST_COMMENT = 120

# The file's real path and the site's offset.
_Site = tuple[str, int]


def rewrites(outcome: Outcome) -> list[Finding]:
    return [finding for finding in outcome.findings if finding.status is Status.FIXABLE]


def _adds_include(finding: Finding) -> bool:
    return any("#include" in edit.text for edit in finding.new_imports)


class Trial:
    """Changes the outcomes in `files` as rewrites prove to fail."""

    def __init__(self, files: dict[str, Outcome], shadow: Shadow) -> None:
        self._files = files
        self._shadow = shadow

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
        for unit, paths in unexplained if not culprits else ():
            self._search(unit, paths)
        return self._files != before

    def _write(self, path: str, chosen: Collection[_Site] | None = None) -> None:
        """With all its includes, whichever rewrites are chosen."""
        source, findings = self._files[path].source, rewrites(self._files[path])
        assert source
        skipped = {f.edit for f in findings if chosen is not None and (path, f.start) not in chosen}
        edits = [edit for edit in edits_of(source, findings) if edit not in skipped]
        self._shadow.write(path, source.encode(splice(source.text, edits)))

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
        shift, covering, sites = 0, [], {finding.start for finding in findings}
        for start, end, text in edits_of(source, findings):
            first, breaks = source.line(start) + shift, len(NEWLINE.findall(text))
            covering += (
                [start]
                if start in sites and end > start and first <= line <= first + breaks
                else []
            )
            shift += breaks - (source.line(end) - source.line(start))
        return (path, covering[0]) if len(covering) == 1 else None

    def _search(self, unit: Unit, paths: list[str]) -> None:
        """Find by halves the first rewrite with which the unit fails."""
        sites = [(path, finding.start) for path in paths for finding in rewrites(self._files[path])]
        results: dict[int, Result] = {}

        def fails_with(count: int) -> bool:
            chosen = set(sites[:count])
            for path in paths:
                self._write(path, chosen)
            results[count] = self._shadow.compile(unit)
            return not results[count].succeeded

        if fails_with(0):
            self._refuse_includes(paths, results[0])
        elif (count := bisect_left(range(len(sites) + 1), True, 1, key=fails_with)) <= len(sites):
            self._refuse(sites[count - 1], results[count].first_error)

    def _refuse_includes(self, paths: list[str], result: Result) -> None:
        including = [path for path in paths if any(map(_adds_include, rewrites(self._files[path])))]
        error = FileError(
            f"does not compile with the new include ({result.first_error}): "
            "mend that in the build, or set --enforce-header"
        )
        for path in including:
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
            if f.start == start
            else f
            for f in outcome.findings
        )
        self._files[path] = outcome._replace(findings=tuple(findings))
