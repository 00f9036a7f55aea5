"""Times `codemod run --verify auto` beside pytest on the same tests. See docs/measurements.md."""

import argparse
import os
from pathlib import Path

from run import DRY_RUN, compare

from codemod.verify.probing.environment import project_python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a checkout whose tests can run")
    parser.add_argument("files", nargs="+", help="its test files that hold sites")
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    print("| Verified run / pytest | Wall, s | CPU, s | Memory, MB |\n|---|---|---|---|")
    # Both sides then compile the same files in every run, as in a fresh checkout.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    project = options.project.resolve()
    os.chdir(project)
    verified = [*DRY_RUN, "--verify", "auto", *options.files]
    plain = [project_python(), "-m", "pytest", *options.files]
    compare(project.name, options.pairs, (verified, project), (plain, project))


if __name__ == "__main__":
    main()
