"""The options that `run` and `check` share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from codemod.project.keys import CHECKS
from codemod.rules import RULES

Command = TypeVar("Command", bound=Callable[..., Any])

# How each is spelled, and its help. A second word is its value.
_OPTIONS = {
    "--rule NAME": "Use only this rule. Repeatable. Default: those that are on by default.",
    "--extend-rule NAME": "Use this rule as well. Repeatable.",
    "--exclude GLOB": "Skip these paths too, in the syntax of .gitignore. Repeatable.",
    "--since REF": "Only sites on lines changed since this git revision.",
    "--max-files N": "Rewrite no more than this many files. Run again for the next batch.",
    "--max-lines N": "Add no more than this many lines, as git diff --numstat counts them.",
    "--exact/--no-exact": "Element-wise == becomes assert_array_equal: always, or only if it must.",
    "--concise/--no-concise": "Write the shortest Python call, at the price that the rules state.",
    "--rtol X": "Relative tolerance to write at == sites.",
    "--atol X": "Absolute tolerance to write at == sites.",
    "--line-length N": "Default: the width of the project's black or ruff, else 88.",
    "--glog-prefix P": "Take <P>CHECK and <P>LOG(FATAL) for glog's too. Repeatable.",
    "--target NAME": "The C++ macros to write: paddle, the default, or torch.",
    "--errors-namespace NS": "The namespace of errors::, such as phi or ::common.",
    "--enforce-header PATH": "The C++ include to add; empty adds none.",
    "--clang-format PATH": "The formatter for C++; empty means the built-in layout.",
    "--verify CMD": "Run this test command once, and keep only the rewrites that it confirms.",
    "--fit-tolerances": "With --verify: write a tolerance where a test fails by rounding noise.",
    "-p DIR": "Ask the compiler of this build folder for types, and whether the result compiles.",
    "--format FORMAT": "The report on standard output: text, json, sarif or github.",
    "--stdin-filename PATH": "The name of the file that PATH - reads from standard input.",
    "-j,--jobs N": "Default: one for each core.",
    "-v,--verbose": "List every site, with its notes or its reason.",
}


def complete_rule(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in RULES if name.startswith(start)]


# What is not a plain switch or text, and the name under which a command gets it.
_DETAILS: dict[str, dict[str, Any]] = {
    "--rule": {"name": "rules", "multiple": True, "shell_complete": complete_rule},
    "--extend-rule": {"name": "extend_rules", "multiple": True, "shell_complete": complete_rule},
    "--exclude": {"multiple": True},
    "--glog-prefix": {"multiple": True},
    "--exact/--no-exact": {"name": "exact", "default": None},
    "--concise/--no-concise": {"name": "concise", "default": None},
    "--max-files": {"type": click.IntRange(1)},
    "--max-lines": {"type": click.IntRange(1)},
    "--line-length": {"type": int},
    "-p": {"name": "build", "type": click.Path()},
    "--format": {"type": click.Choice(["text", "json", "sarif", "github"]), "default": "text"},
    "--stdin-filename": {"type": click.Path(readable=False)},
    "-j,--jobs": {"type": click.IntRange(1)},
}


def shared_options(command: Command) -> Command:
    for spelling, text in reversed(_OPTIONS.items()):
        flags, _, value = spelling.partition(" ")
        details: dict[str, Any] = {"metavar": value} if value else {"is_flag": True}
        details |= {**_DETAILS.get(flags, {}), "help": text, "callback": _checked}
        name = [details.pop("name")] if "name" in details else []
        command = click.option(*flags.split(","), *name, **details)(command)
    paths = click.Path(readable=False, allow_dash=True)
    return click.argument("paths", nargs=-1, metavar="[PATH]...", type=paths)(command)


def _checked(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    """An option that is also a key of the settings file is checked in the same way."""
    if not (check := CHECKS.get(str(parameter.name).replace("_", "-"))):
        return value
    try:
        return None if value in (None, ()) else check(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
