"""What `pytest_plugin` has reported of one pytest process."""

import json
import os
from collections import defaultdict
from functools import cache
from typing import NamedTuple

_real_path = cache(os.path.realpath)


class Node(NamedTuple):
    """A folder, a file, a class or one case of a test."""

    # The real path of its file or folder.
    path: str
    id: str
    name: str


class Events:
    def __init__(self) -> None:
        self._nodes: dict[str, set[Node]] = defaultdict(set)
        self._paths: dict[str, set[str]] = defaultdict(set)
        # By file: the cases that are selected and have not ended.
        self._waiting: dict[str, set[Node]] = defaultdict(set)
        self.has_hung = False
        # The files and folders that pytest has begun to collect, and the files with tests to run.
        self.taken_up = self._paths["collecting"]
        self.selected = self._paths["selected"]
        # Also those that were deselected.
        self.cases = self._nodes["exists"]

    def add(self, lines: bytes) -> None:
        for line in lines.splitlines():
            event, path, node_id, name = json.loads(line)
            node = Node(_real_path(path), node_id, name)
            self._nodes[event].add(node)
            self._paths[event].add(node.path)
            if event == "selected":
                self._waiting[node.path].add(node)
            if node in self._nodes["ended"]:
                self._waiting[node.path].discard(node)

    @property
    def has_collected_all(self) -> bool:
        return bool(self._nodes["all selected"])

    @property
    def unfinished(self) -> set[str]:
        return {path for path, cases in self._waiting.items() if cases}

    @property
    def finished(self) -> set[str]:
        return self.selected - self.unfinished

    @property
    def failed(self) -> set[str]:
        """The files with a failing test, and the files and folders that could not be collected."""
        return self._paths["failed"] | self._paths["not collected"]

    @property
    def under_way(self) -> set[str]:
        """The files or folders in which the process is now, or in which it died."""
        nodes = self._nodes["started"] - self._nodes["ended"]
        nodes |= self._nodes["collecting"] - self._nodes["collected"] - self._nodes["not collected"]
        return {node.path for node in nodes}

    @property
    def passed(self) -> set[Node]:
        return self._nodes["ended"] - self._nodes["failed"] - self._nodes["skipped"]
