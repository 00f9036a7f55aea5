"""The commands and their options."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any

import click

from codemod import __version__
from codemod.cli.options import complete_rule, shared_options
from codemod.cli.session import Request, Session, recover
from codemod.core import RunError
from codemod.core.signals import STOPS
from codemod.project.keys import CHECKS, refuse_contradiction, suggestion
from codemod.report.console import echo_error, paint
from codemod.rules import RULES, load, page

_ERROR, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Group(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would expand the pattern of --exclude too.
        return super().main(*arguments, **{**options, "windows_expand_args": False})


@click.group(
    cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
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
@shared_options
def run(**options: Any) -> None:
    """Rewrite files in place.

    PATH defaults to the working folder. Exits with 1 if a defect remains, and 2 on an error.

    \b
    Examples:
      codemod run --dry-run tests > migration.patch
      codemod run --verify "pytest tests" tests
      codemod run -p build -i src
      codemod run --max-files 19 --max-lines 999
      codemod run - --stdin-filename test_ops.py < test_ops.py
    """
    _execute(options)


@main.command()
@shared_options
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
@click.argument("name", required=False, shell_complete=complete_rule)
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
                head = paint(f"{rule.name:18}", bold=True) + f"{RULES[rule.name]:8}"
                click.echo(head + rule.summary + ("" if rule.is_default else " (off by default)"))
        elif sys.stdout.isatty():
            from codemod.report.terminal import show_page

            show_page(page(name))
        else:
            click.echo(page(name), nl=False)


def _execute(options: dict[str, Any]) -> None:
    keys = [key.replace("-", "_") for key in CHECKS]
    flags = {key: value for key in keys if (value := options.pop(key)) is not None}
    request = Request(**{**options, "paths": _expanded(options["paths"]) or (".",)})
    try:
        refuse_contradiction(flags)
    except ValueError as error:
        raise click.UsageError(f"--{error}") from error
    with _clean_ending():
        _refuse_misuse(request)
        status = Session(request, flags).run()
    sys.exit(status)


def _expanded(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Windows' shells leave wildcards to the program."""
    if sys.platform != "win32":
        return paths
    from glob import glob

    return tuple(
        match
        for path in map(os.path.expanduser, paths)
        for match in (not os.path.exists(path) and glob(path, recursive=True)) or [path]
    )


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
        "--max-files and --max-lines need files, not standard input": from_stdin
        and (request.max_files or request.max_lines),
        "-i needs the terminal for itself: drop --format": request.interactive
        and request.format != "text",
        "-i needs a terminal; to preview without one, use --dry-run": request.interactive
        and not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()),
    }
    for message, applies in misuses.items():
        if applies:
            raise click.UsageError(message)


@contextlib.contextmanager
def _clean_ending() -> Iterator[None]:
    # In place of a closed stream: output that is written fails, and remarks go nowhere.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # As an exception, a request to stop lets half-done work be undone.
    for stop in STOPS:
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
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
