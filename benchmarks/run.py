"""Times codemod beside ast-grep and beside Python's own start. See docs/measurements.md."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
WHEELS = [
    "paddlepaddle==3.3.1",
    "numpy==2.4.6",
    "networkx==3.6.1",
    "cvxpy==1.9.4",
    "gensim==4.4.0",
    "patsy==1.0.3",
]
CODEMOD = str(Path(sys.executable).with_name("codemod"))
DRY_RUN = [CODEMOD, "run", "--dry-run"]
AST_GREP = [str(Path(sys.executable).with_name("ast-grep")), "scan", "--json=stream"]
SAMPLES = {
    ".py": (
        "import numpy as np\n",
        "def test_{n}(a, b):\n    assert np.allclose(a[{n}], b)\n",
        "def helper_{n}(a):\n    return [a + {n} for _ in range(3)]\n",
    ),
    ".cc": (
        "#include <map>\n",
        'void Test{n}(int a) {{\n  CHECK_EQ(a, {n}) << "Got " << a;\n}}\n',
        "int Helper{n}(int a) {{\n  return a + {n};\n}}\n",
    ),
}

# What opens, repeats in and closes one block.
CROWDS = {
    ".py": (
        "import numpy as np\ndef test_all(b):\n",
        "    a = np.ones({n})\n    assert (a == b).all(), a\n",
        "",
    ),
    ".cc": (
        "Table table = {\n",
        '    {{"op{n}", [](int a) {{\n       CHECK_EQ(a, {n});\n     }}}},\n',
        "};\n",
    ),
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    # Of the largest process.
    megabytes: float


def measure(command: list[str], folder: Path) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{' '.join(command)} failed in {folder}")
    wall = time.perf_counter() - start
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(title: str, pairs: int, *sides: tuple[list[str], Path]) -> None:
    """Alternates the two commands, so that a busy moment hits both. The first pair warms up."""
    runs = [[measure(*side) for side in sides] for _ in range(pairs + 1)][1:]
    first, second = (
        Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)
    )
    cells = [f"{a:.3f} / {b:.3f} = {a / b:.2f}" for a, b in zip(first[:2], second[:2], strict=True)]
    print(
        f"| {title} | {' | '.join(cells)} | {first.megabytes:.0f} / {second.megabytes:.0f} |",
        flush=True,
    )


def peer(*languages: str) -> list[str]:
    rules = [(HERE / f"{language}-rules.yml").read_text() for language in languages]
    return [*AST_GREP, "--inline-rules", "---\n".join(rules)]


def corpus() -> Path:
    """The .py files of the pinned wheels, kept between runs."""
    folder = Path(tempfile.gettempdir(), "codemod-corpus")
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", scratch]
            subprocess.run([*download, "--only-binary", ":all:", *WHEELS], check=True)
            for wheel in Path(scratch).glob("*.whl"):
                with zipfile.ZipFile(wheel) as archive:
                    sources = [name for name in archive.namelist() if name.endswith(".py")]
                    archive.extractall(Path(scratch, "files"), sources)
            shutil.move(Path(scratch, "files"), folder)
    return folder


def generated(scratch: str, suffix: str, files: int, sites: int, padding: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    head, site, other = SAMPLES[suffix]
    parts = [other.format(n=n) for n in range(padding)] + [site.format(n=n) for n in range(sites)]
    for number in range(files):
        (folder / f"test_{number}{suffix}").write_text(head + "".join(parts))
    return folder


def crowded(scratch: str, suffix: str, sites: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    opening, site, closing = CROWDS[suffix]
    body = "".join(site.format(n=n) for n in range(1, sites + 1))
    (folder / f"test_crowd{suffix}").write_text(opening + body + closing)
    return folder


def hooks(scratch: str, pairs: int) -> None:
    folder = generated(scratch, ".py", files=5, sites=0, padding=100)
    hook = [*DRY_RUN, *os.listdir(folder)]
    compare(
        "Hook, no site / `import click`",
        pairs,
        (hook, folder),
        ([sys.executable, "-c", "import click"], folder),
    )
    shutil.copy(generated(scratch, ".py", files=1, sites=1, padding=100) / "test_0.py", folder)
    both = [sys.executable, "-c", "import click, libcst"]
    compare("Hook, one site / `import click, libcst`", pairs, (hook, folder), (both, folder))


def cpp_hook(tree: Path, old: str, pairs: int) -> None:
    """One call for each file of a large project that holds a check, beside an older release."""
    search = ["git", "grep", "-lzE", r"\bCHECK(_[A-Z]+)?\(|LOG\(FATAL", "--", "*.cc", "*.cu", "*.h"]
    paths = subprocess.check_output(search, cwd=tree, text=True).split("\0")[:-1]
    calls = {path: ([CODEMOD, "check", path], [old, "check", path]) for path in paths}

    def ratio(path: str) -> float:
        ours, theirs = (measure(command, tree) for command in calls[path])
        return ours.cpu / theirs.cpu

    ranked = sorted(paths, key=ratio)
    for title, path in (("median", ranked[len(ranked) // 2]), ("worst", ranked[-1])):
        sides = ((command, tree) for command in calls[path])
        compare(f"C++ hook, the {title} of {len(paths)} files: this / older", pairs, *sides)


def scaling(scratch: str, pairs: int) -> None:
    sizes = {
        "3,000 / 300 files": ((3000, 3, 20), (300, 3, 20)),
        "10,000 / 1,000 sites": ((1, 10_000, 0), (1, 1000, 0)),
        "50,000 / 5,000 functions": ((1, 1, 50_000), (1, 1, 5000)),
    }
    for suffix in SAMPLES:
        for title, pair in sizes.items():
            compare(
                f"{suffix}: {title}",
                pairs,
                *((DRY_RUN, generated(scratch, suffix, *size)) for size in pair),
            )
        crowds = ((DRY_RUN, crowded(scratch, suffix, sites)) for sites in (1500, 150))
        compare(f"{suffix}: 1,500 / 150 sites in one block", pairs, *crowds)


def whole_tree(tree: Path, pairs: int) -> None:
    """The headline: all default rules on a project in both languages."""
    check = [CODEMOD, "check"]
    compare(f"{tree.name}: ast-grep / codemod", pairs, (peer("python", "cpp"), tree), (check, tree))


def python_corpus(pairs: int) -> None:
    folder = corpus()
    compare("Python: ast-grep / codemod", pairs, (peer("python"), folder), (DRY_RUN, folder))


def cpp_project(folder: Path, older: str | None, pairs: int) -> None:
    rules = ["--rule", "enforce", "--rule", "log-fatal", "--rule", "enforce-format"]
    formatter = str(Path(sys.executable).with_name("clang-format"))
    formatted = [*DRY_RUN, *rules, "--clang-format", formatter]
    built_in = [*DRY_RUN, *rules, "--clang-format", ""]
    ours = (built_in, folder)
    compare("C++: with clang-format / built-in layout", pairs, (formatted, folder), ours)
    compare("C++: built-in layout / ast-grep", pairs, ours, (peer("cpp"), folder))
    if older:
        commands = {"check": [CODEMOD, "check", *formatted[3:]], "dry run": formatted}
        for title, command in {**commands, "built-in layout": built_in}.items():
            theirs = [older, *command[1:]]
            compare(f"C++, {title}: this / older", pairs, (command, folder), (theirs, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", nargs="?", type=Path, help="a large project, such as Paddle's tree")
    parser.add_argument("--python", action="store_true", help="time the pinned wheels")
    parser.add_argument("--cpp", type=Path, help="time the C++ rules on this folder")
    parser.add_argument("--scaling", action="store_true", help="time hook calls and large inputs")
    parser.add_argument(
        "--older", help="an older codemod, for --cpp and for hook calls in the tree"
    )
    parser.add_argument("--pairs", type=int, default=5)
    options = parser.parse_args()
    if not (options.tree or options.python or options.cpp or options.scaling):
        parser.error("give a folder, --python, --cpp or --scaling")
    print("| Work | Wall, s | CPU, s | Memory, MB |\n|---|---|---|---|")
    if options.tree:
        whole_tree(options.tree.resolve(), options.pairs)
    if options.tree and options.older:
        cpp_hook(options.tree, options.older, options.pairs)
    if options.python:
        python_corpus(options.pairs)
    if options.cpp:
        cpp_project(options.cpp, options.older, options.pairs)
    if options.scaling:
        with tempfile.TemporaryDirectory() as scratch:
            hooks(scratch, options.pairs * 6)
            scaling(scratch, options.pairs)


if __name__ == "__main__":
    main()
