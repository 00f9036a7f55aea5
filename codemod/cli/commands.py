"""The commands and their options."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any

import click

from codemod import __version__
from codemod.cli.options import GroupedCommand, complete_rule, shared_options
from codemod.cli.request import Request
from codemod.cli.session import Session, recover
from codemod.core import RunError
from codemod.core.signals import STOPS
from codemod.report.console import Mode, echo_error, paint
from codemod.rules import RULES, load, page
from codemod.settings.keys import CHECKS, refuse_contradiction
from codemod.settings.tables import suggestion

_ERROR, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _MainGroup(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would expand the pattern of --exclude too.
        return super().main(*arguments, **{**options, "windows_expand_args": False})


@click.group(
    cls=_MainGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="codemod", message="%(prog)s %(version)s")
def main() -> None:
    """Turn assertions that fail silently into ones that explain themselves.

    \b
    Examples:
      codemod run --dry-run         preview the migration of this folder
      codemod run --verify auto     migrate what your tests prove
      codemod run --rule allclose   migrate with one rule
      codemod check --since main    guard new code
      codemod rules enforce         what a rule does, and what it leaves
    """


@main.command(cls=GroupedCommand)
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
@click.option("-i", "--interactive", is_flag=True, help="Ask site by site.")
@shared_options
def run(dry_run: bool, **options: Any) -> None:
    """Rewrite files in place.

    PATH defaults to the working folder. Exits with 1 if a defect remains, and 2 on an error.

    \b
    Examples:
      codemod run --dry-run tests > migration.patch
      codemod run --verify auto
      codemod run -p build -i src
      codemod run --max-files 19 --max-lines 999
      codemod run - --stdin-filename test_ops.py < test_ops.py
    """
    _execute(Mode.DRY_RUN if dry_run else Mode.WRITE, options)


@main.command(cls=GroupedCommand)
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
    _execute(Mode.CHECK, options)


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
            _list_rules()
        elif sys.stdout.isatty():
            from codemod.report.terminal import show_page

            show_page(page(name))
        else:
            click.echo(page(name), nl=False)


def _list_rules() -> None:
    for name, language in RULES.items():
        rule = load(name)
        line = paint(f"{name:18}", bold=True) + f"{language or 'both':8}{rule.summary}"
        if not rule.is_default:
            line += " (off by default)"
        click.echo(line)


def _execute(mode: Mode, options: dict[str, Any]) -> None:
    # The options that are settings too override the settings file. The rest make the request.
    flags = {}
    for key in CHECKS:
        name = key.replace("-", "_")
        value = options.pop(name)
        if value is not None:
            flags[name] = value
    paths = _expanded(options.pop("paths")) or (".",)
    request = Request(paths=paths, mode=mode, **options)
    try:
        refuse_contradiction(flags)
    except ValueError as error:
        raise click.UsageError(f"--{error}") from error
    with _clean_ending():
        if misuse := request.misuse():
            raise click.UsageError(misuse)
        status = Session(request, flags).run()
    sys.exit(status)


def _expanded(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Windows' shells leave wildcards to the program."""
    if sys.platform != "win32":
        return paths
    from glob import glob

    expanded = []
    for path in map(os.path.expanduser, paths):
        if os.path.exists(path):
            expanded.append(path)
        else:
            expanded.extend(glob(path, recursive=True) or [path])
    return tuple(expanded)


@contextlib.contextmanager
def _clean_ending() -> Iterator[None]:
    """Turns each way in which a command can stop into a short message and an exit status."""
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
