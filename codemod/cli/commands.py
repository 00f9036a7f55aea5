"""The commands and their options."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import click

from codemod import __version__
from codemod.cli.session import Request, Session, recover
from codemod.core import RunError
from codemod.project.keys import CHECKS, refuse_contradiction, suggestion
from codemod.report.console import echo_error
from codemod.rules import RULES, load, page

Command = TypeVar("Command", bound=Callable[..., Any])

_ERROR, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def _setting(flag: str, key: str, **details: Any) -> Callable[[Command], Command]:
    """An option that is also a key of the settings file, and is checked in the same way."""

    def check(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        try:
            return None if value in (None, ()) else CHECKS[key](value)
        except ValueError as error:
            raise click.BadParameter(str(error)) from error

    return click.option(flag, key.replace("-", "_"), callback=check, **details)


def _complete_rule(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in RULES if name.startswith(start)]


_SHARED_OPTIONS: list[Callable[[Any], Any]] = [
    click.argument(
        "paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, allow_dash=True)
    ),
    _setting(
        "--rule",
        "rules",
        multiple=True,
        metavar="NAME",
        shell_complete=_complete_rule,
        help="Use only this rule. Repeatable. Default: all.",
    ),
    _setting(
        "--exclude",
        "exclude",
        multiple=True,
        metavar="GLOB",
        help="Skip these paths too, in the syntax of .gitignore. Repeatable.",
    ),
    click.option(
        "--since", metavar="REF", help="Only sites on lines changed since this git revision."
    ),
    _setting(
        "--exact/--no-exact",
        "exact",
        default=None,
        help="Turn element-wise == into assert_array_equal, not assert_allclose.",
    ),
    _setting("--rtol", "rtol", metavar="X", help="Relative tolerance to write at == sites."),
    _setting("--atol", "atol", metavar="X", help="Absolute tolerance to write at == sites."),
    _setting(
        "--line-length",
        "line-length",
        type=int,
        metavar="N",
        help="Default: the project's ruff or black setting, else 88.",
    ),
    _setting(
        "--errors-namespace",
        "errors-namespace",
        metavar="NS",
        help="The namespace of errors::, such as phi or ::common.",
    ),
    _setting(
        "--enforce-header",
        "enforce-header",
        metavar="PATH",
        help="The C++ include to add; empty adds none.",
    ),
    _setting(
        "--clang-format",
        "clang-format",
        metavar="PATH",
        help="The formatter for C++; empty means the built-in layout.",
    ),
    click.option(
        "--verify",
        metavar="CMD",
        help="Run this test command once, and keep only the rewrites that it confirms.",
    ),
    click.option(
        "--fit-tolerances",
        is_flag=True,
        help="With --verify: write a tolerance where a test fails by rounding noise.",
    ),
    click.option(
        "-p",
        "build",
        metavar="DIR",
        type=click.Path(),
        help="The folder of compile_commands.json: use the compiler's types, "
        "and check that the result compiles.",
    ),
    click.option(
        "--format",
        "report",
        type=click.Choice(["text", "json", "sarif", "github"]),
        default="text",
        help="The report on standard output.",
    ),
    click.option(
        "--stdin-filename",
        metavar="PATH",
        type=click.Path(readable=False),
        help="The name of the file that PATH - reads from standard input.",
    ),
    click.option(
        "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Default: one for each core."
    ),
    click.option(
        "-v", "--verbose", is_flag=True, help="List every site, with its notes or its reason."
    ),
]


def _shared_options(command: Command) -> Command:
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="codemod", message="%(prog)s %(version)s")
def main() -> None:
    """Turn assertions that fail silently into ones that explain themselves.

    \b
    Examples:
      codemod run --dry-run         preview the migration of this folder
      codemod run --rule allclose   migrate with one rule
      codemod check --since main    guard new code
      codemod rules enforce         what a rule does, and what it leaves
    """


@main.command()
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
@click.option("-i", "--interactive", is_flag=True, help="Ask site by site.")
@_shared_options
def run(**options: Any) -> None:
    """Rewrite files in place.

    PATH defaults to the working folder. Exits with 1 if a defect remains, and 2 on an error.

    \b
    Examples:
      codemod run --dry-run tests > migration.patch
      codemod run --verify "pytest tests" tests
      codemod run -p build -i src
      codemod run - --stdin-filename test_ops.py < test_ops.py
    """
    _execute(options)


@main.command()
@_shared_options
def check(**options: Any) -> None:
    """List findings and write nothing.

    PATH defaults to the working folder. Exits with 1 if anything is fixable or a defect, and 2
    on an error.

    \b
    Examples:
      codemod check --rule vacuous-assert
      codemod check --since origin/main --format github
    """
    _execute({**options, "is_check": True})


@main.command()
@click.argument("name", required=False, shell_complete=_complete_rule)
def rules(name: str | None) -> None:
    """List the rules, or explain one with examples.

    \b
    Examples:
      codemod rules
      codemod rules allclose
    """
    if name is not None and name not in RULES:
        raise click.UsageError(f"unknown rule '{name}'. {suggestion(name, RULES)}")
    with _clean_ending():
        recover(())
        if name is None:
            for rule in map(load, RULES):
                click.echo(
                    click.style(f"{rule.name:16}", bold=True)
                    + f"{RULES[rule.name]:8}{rule.summary}",
                    color=False if os.environ.get("NO_COLOR") else None,
                )
        elif sys.stdout.isatty():
            from codemod.report.terminal import show_page

            show_page(page(name))
        else:
            click.echo(page(name), nl=False)


def _execute(options: dict[str, Any]) -> None:
    keys = [key.replace("-", "_") for key in CHECKS]
    flags = {key: value for key in keys if (value := options.pop(key)) is not None}
    request = Request(**{**options, "paths": options["paths"] or (".",)})
    try:
        refuse_contradiction(flags)
    except ValueError as error:
        raise click.UsageError(f"--{error}") from error
    _refuse_misuse(request)
    with _clean_ending():
        status = Session(request, flags).run()
    sys.exit(status)


def _refuse_misuse(request: Request) -> None:
    from_stdin = "-" in request.paths
    misuses = {
        "--fit-tolerances needs --verify": request.fit_tolerances and request.verify is None,
        "--verify needs a command": request.verify is not None and not request.verify.strip(),
        "- needs --stdin-filename, which tells the language": from_stdin
        and not request.stdin_filename,
        "--stdin-filename needs - as the one PATH": request.stdin_filename
        and request.paths != ("-",),
        "-i, --verify, -p and --since need files, not standard input": from_stdin
        and (request.interactive or request.verify or request.build or request.since),
        "-i needs the terminal for itself: drop --format": request.interactive
        and request.report != "text",
        "-i needs a terminal; to preview without one, use --dry-run": request.interactive
        and not (sys.stdin.isatty() and sys.stderr.isatty()),
    }
    for message, applies in misuses.items():
        if applies:
            raise click.UsageError(message)


@contextlib.contextmanager
def _clean_ending() -> Iterator[None]:
    # As an exception, a request to stop lets half-done work be undone.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        yield
        sys.stdout.flush()
    except RunError as error:
        echo_error(str(error))
        sys.exit(_ERROR)
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        sys.exit(_INTERRUPTED)
    except OSError as error:
        # Python would try to flush once more at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(_PIPE_CLOSED)
        echo_error(f"{error.filename or 'cannot write the output'}: {error.strerror}")
        sys.exit(_ERROR)
