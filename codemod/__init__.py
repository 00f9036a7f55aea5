"""The `codemod` command. Every module in this package is internal and may change."""

__version__ = "0.1.0"
