"""The command line."""

from codemod.cli.commands import main

__all__ = ["main"]
