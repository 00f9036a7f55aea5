"""Times `codemod run --verify auto` beside pytest on the same files. See docs/measurements.md."""

import argparse
import os
import shlex
from pathlib import Path

from run import DRY_RUN, compare

from codemod.core import Language
from codemod.scan.discover import discover
from codemod.scan.runner import examine
from codemod.settings.projects import Projects
from codemod.verify.probing.environment import project_python
from codemod.verify.probing.inquiry import PYTEST_ARGUMENTS
from codemod.verify.probing.selection import files_to_run


def plain_command() -> list[str]:
    """What `auto` runs in the working folder."""
    jobs, _ = discover(["."], Projects({"ask_tests": True}), warn=print)
    probed = []
    for job in jobs:
        if job.language is Language.PYTHON:
            outcome = examine(job)
            if any(finding.questions for finding in outcome.findings):
                probed.append(outcome)
    arguments = PYTEST_ARGUMENTS.format(files=shlex.join(files_to_run(probed)))
    return [project_python(), *shlex.split(arguments)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, help="checkouts whose tests can run")
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    print("| Verified run / pytest | Wall, s | CPU, s | Memory, MB |\n|---|---|---|---|")
    # Both sides then compile the same files in every run, as in a fresh checkout.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    for project in [path.resolve() for path in options.projects]:
        os.chdir(project)
        verified = [*DRY_RUN, "--verify", "auto"]
        compare(project.name, options.pairs, (verified, project), (plain_command(), project))


if __name__ == "__main__":
    main()
