"""What a rule may ask of the project around a Python file."""

from typing import Any


class PythonProject:
    """These answers are for a file with no project. `formatters/style` has those from the disk."""

    def dependencies(self) -> frozenset[str]:
        """The names of the packages that the project requires, in lower case."""
        return frozenset()

    def quote(self) -> str | None:
        """The quotation mark on which the project's formatter or linter insists."""
        return None

    def isort_settings(self) -> dict[str, Any]:
        """The arguments of `isort.Config`."""
        return {"profile": "black", "src_paths": ()}
