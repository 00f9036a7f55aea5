"""What a rule may ask of the project around a Python file."""

import ast
from collections.abc import Sequence
from typing import Any


class PythonProject:
    """These answers are for a file with no project. `formatters/style` has those from the disk."""

    def dependencies(self) -> frozenset[str]:
        """The names of the packages that the project requires, in lower case."""
        return frozenset()

    def imported_code(self, imports: Sequence[ast.stmt], text: str) -> list[str]:
        """That of the project's own modules, which a file with this text imports so."""
        return []

    def isort_settings(self) -> dict[str, Any]:
        """The arguments of `isort.Config`."""
        return {"profile": "black", "src_paths": ()}
