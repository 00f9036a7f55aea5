"""The options that `run` and `check` share, and their help, grouped by purpose."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from codemod.cli.request import VERIFY_TIMEOUT
from codemod.rules import RULES
from codemod.settings.keys import CHECKS

Callback = TypeVar("Callback", bound=Callable[..., Any])


class GroupedOption(click.Option):
    def __init__(self, *arguments: Any, heading: str, **details: Any) -> None:
        super().__init__(*arguments, callback=_checked, **details)
        self.heading = heading


class GroupedCommand(click.Command):
    """Its help lists the options under their headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "heading", "Options"), []).append(row)
        for heading, rows in groups.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


def _checked(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    """An option that is also a key of the settings file is checked in the same way."""
    check = CHECKS.get(str(parameter.name).replace("_", "-"))
    if check is None:
        return value
    if value in (None, ()):
        return None
    try:
        return check(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def complete_rule(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in RULES if name.startswith(start)]


_choice = partial(click.option, cls=GroupedOption, heading="What to change")
_proof = partial(click.option, cls=GroupedOption, heading="Proving the changes")
_python = partial(click.option, cls=GroupedOption, heading="Python")
_cpp = partial(click.option, cls=GroupedOption, heading="C++")
_output = partial(click.option, cls=GroupedOption, heading="Input and output")

_SHARED = [
    click.argument(
        "paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, allow_dash=True)
    ),
    _choice(
        "--rule",
        "rules",
        metavar="NAME",
        multiple=True,
        shell_complete=complete_rule,
        help="Use only this rule. Repeatable. Default: those that are on by default.",
    ),
    _choice(
        "--extend-rule",
        "extend_rules",
        metavar="NAME",
        multiple=True,
        shell_complete=complete_rule,
        help="Use this rule as well. Repeatable.",
    ),
    _choice(
        "--exclude",
        metavar="GLOB",
        multiple=True,
        help="Skip these paths too, in the syntax of .gitignore. Repeatable.",
    ),
    _choice("--since", metavar="REF", help="Only sites on lines changed since this git revision."),
    _choice(
        "--max-files",
        metavar="N",
        type=click.IntRange(1),
        help="Rewrite no more than this many files. Run again for the next batch.",
    ),
    _choice(
        "--max-lines",
        metavar="N",
        type=click.IntRange(1),
        help="Add no more than this many lines, as git diff --numstat counts them.",
    ),
    _proof(
        "--verify",
        metavar="CMD",
        help="Run this test command once, and keep the rewrites that it proves. "
        "{files} stands for the files with sites, and `auto` runs pytest on them.",
    ),
    _proof(
        "--verify-timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, min_open=True),
        help="With --verify auto: end a test process that finishes no test for this long. "
        f"Default: {VERIFY_TIMEOUT}.",
    ),
    _proof(
        "--fit-tolerances",
        is_flag=True,
        help="With --verify: write a tolerance where a test fails by rounding noise.",
    ),
    _proof(
        "-p",
        "build",
        metavar="DIR",
        type=click.Path(),
        help="Ask the compiler of this build folder for types, and whether the result compiles.",
    ),
    _python(
        "--exact/--no-exact",
        default=None,
        help="Element-wise == becomes assert_array_equal: always, or only if it must.",
    ),
    _python(
        "--concise/--no-concise",
        default=None,
        help="Write the short calls that people write by hand. They can weaken a test.",
    ),
    _python("--rtol", metavar="X", help="Relative tolerance to write at == sites."),
    _python("--atol", metavar="X", help="Absolute tolerance to write at == sites."),
    _cpp(
        "--target",
        metavar="NAME",
        help="The macros to write: paddle or torch. Default: those that the code uses.",
    ),
    _cpp(
        "--glog-prefix",
        metavar="P",
        multiple=True,
        help="Take <P>CHECK and <P>LOG(FATAL) for glog's too. Repeatable.",
    ),
    _cpp(
        "--errors-namespace",
        metavar="NS",
        help="The namespace of errors::, such as phi or ::common.",
    ),
    _cpp("--enforce-header", metavar="PATH", help="The include to add; empty adds none."),
    _cpp("--clang-format", metavar="PATH", help="The formatter; empty means the built-in layout."),
    _output(
        "--line-length",
        metavar="N",
        type=int,
        help="Default: the width of the project's formatter, else 88 for Python and 80 for C++.",
    ),
    _output(
        "--format",
        metavar="FORMAT",
        type=click.Choice(["text", "json", "sarif", "github"]),
        default="text",
        help="The report on standard output: text, json, sarif or github.",
    ),
    _output(
        "--stdin-filename",
        metavar="PATH",
        type=click.Path(readable=False),
        help="The name of the file that PATH - reads from standard input.",
    ),
    _output(
        "-j",
        "--jobs",
        metavar="N",
        type=click.IntRange(1),
        help="How many processes to use. Default: one for each core.",
    ),
    _output("-v", "--verbose", is_flag=True, help="List every site, with its notes or its reason."),
]


def shared_options(command: Callback) -> Callback:
    for decorator in reversed(_SHARED):
        command = decorator(command)
    return command
