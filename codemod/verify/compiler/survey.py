"""The questions of all sites: put to the compiler by number, and its answers gathered."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from codemod.core import Edit, Evidence, Finding, Outcome, Source, splice
from codemod.core.questions import Traits
from codemod.verify.compiler import type_probe
from codemod.verify.compiler.database import Unit
from codemod.verify.compiler.shadow import Shadow
from codemod.verify.compiler.trial import rewrites


class Reply(NamedTuple):
    succeeded: bool
    answers: list[tuple[int, Traits]]


class Survey:
    def __init__(self, files: Mapping[str, Outcome], shadow: Shadow, scratch: str) -> None:
        self._shadow = shadow
        self._header = os.path.join(os.path.realpath(scratch), "probe.h")
        with open(self._header, "w") as header:
            header.write(type_probe.HEADER)
        self._probed: dict[str, tuple[Source, list[Edit]]] = {}
        # By a site's file and offset.
        self._questions: dict[tuple[str, int], list[tuple[int, str]]] = {}
        self._answers: dict[int, Traits] = {}
        count = 0
        for path, outcome in files.items():
            assert outcome.source
            probes = []
            for finding in rewrites(outcome):
                if type_probe.fits_before(outcome.source.text[finding.start : finding.end]):
                    numbered = list(enumerate(type_probe.questions_of(finding), count))
                    count += len(numbered)
                    self._questions[path, finding.start] = numbered
                    probes.append(type_probe.probe(finding.start, numbered))
            self._probed[path] = outcome.source, probes

    def lay_out(self, edits: Mapping[str, Sequence[Edit]]) -> None:
        """The files with their probes, and with these edits."""
        for path, (source, probes) in self._probed.items():
            text = splice(source.text, [*edits.get(path, ()), *probes])
            self._shadow.write(path, source.encode(text))

    def ask(self, unit: Unit) -> Reply:
        result = self._shadow.compile(type_probe.for_probing(unit, self._header))
        return Reply(result.succeeded, list(type_probe.answers_in(result.output)))

    def record(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            for number, traits in reply.answers:
                self._answers[number] = type_probe.agreed(self._answers.get(number, traits), traits)

    def evidence(self) -> dict[str, Evidence]:
        types: dict[str, dict[int, dict[str, Traits]]] = defaultdict(dict)
        for (path, start), numbered in self._questions.items():
            if known := {code: self._answers[n] for n, code in numbered if n in self._answers}:
                types[path][start] = known
        return {path: Evidence(types=known) for path, known in types.items()}

    def missed(self, path: str, finding: Finding) -> bool:
        """Whether the site has a probe that no compiler answered."""
        numbered = self._questions.get((path, finding.start), [])
        return any(number not in self._answers for number, _ in numbered)
