"""The `codemod` command. Only `codemod.transformers` is public; all else may change."""

__version__ = "0.4.0"
