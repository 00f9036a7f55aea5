"""Runs the tests of a project of tests/test_faults.py, in a process of its own.

fault_trial.py healthy        as a command for --verify
fault_trial.py compare OLD    prints what the tests in the folder OLD catch, and these do not
"""

import ast
import json
import sys
import warnings
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np
from fault_cases import BOUND, FAULTY_DATA, KINDS

from codemod.core.faults import Fault


def tests_in(path):
    """By name: the function and its code."""
    text = path.read_text()
    names = {}
    exec(compile(text, str(path.absolute()), "exec"), names)
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    return {node.name: (names[node.name], ast.unparse(node)) for node in functions}


def passes(test):
    try:
        test()
    except Exception:
        return False
    return True


def made(subject, data):
    return None if data is None else subject.make(np.asarray(data))


def healthy_results(subject, kind):
    is_number = kind.data.dtype.kind in "if"
    bound = made(subject, np.full(kind.data.shape, BOUND)) if is_number else None
    return {"first": made(subject, kind.data), "second": made(subject, kind.data), "bound": bound}


def faulty_results(subject, kind):
    """For each fault, on each side and on both: the results that it changes."""
    for fault in Fault:
        makers = [lambda data=data: made(subject, data) for data in FAULTY_DATA[fault](kind.data)]
        if code := kind.faulty.get(fault):
            makers.append(lambda code=code: eval(code, vars(subject), {"data": kind.data}))
        for make in filter(passes, makers):
            for names in (["first"], ["second", "bound"], ["first", "second", "bound"]):
                yield fault, {name: make() for name in names}


def compare(name, old_folder, report):
    subject, kind = import_module(f"subject_{name}"), KINDS[name]
    healthy = subject.results = healthy_results(subject, kind)
    old, new = tests_in(old_folder / f"test_{name}.py"), tests_in(Path(f"test_{name}.py"))
    passing = [test for test in old if passes(old[test][0])]
    rewritten = [test for test in passing if old[test][1] != new[test][1]]
    report["rewritten"] += len(rewritten)
    report["broken"] += [
        f"{name}: {new[test][1]}" for test in rewritten if not passes(new[test][0])
    ]
    for fault, results in faulty_results(subject, kind):
        subject.results = healthy | results
        if not all(passes(old[test][0]) for test in passing):
            report["caught"][fault.name] += 1
        for test in rewritten:
            if not passes(old[test][0]) and passes(new[test][0]):
                report["missed"].append(f"{name}, {fault.name} on {[*results]}: {new[test][1]}")


def main(mode, *arguments):
    warnings.simplefilter("ignore")
    sys.path.insert(0, "")
    names = [path.stem.removeprefix("test_") for path in sorted(Path().glob("test_*.py"))]
    if mode == "healthy":
        for name in names:
            subject = import_module(f"subject_{name}")
            subject.results = healthy_results(subject, KINDS[name])
            for test, _ in tests_in(Path(f"test_{name}.py")).values():
                passes(test)
        return
    report = {"rewritten": 0, "broken": [], "missed": [], "caught": Counter()}
    for name in names:
        compare(name, Path(*arguments), report)
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
