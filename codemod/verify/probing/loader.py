"""Loads the probes' runtime into a test process, where coverage.py does not measure it.

coverage.py skips code whose file name is in angle brackets, and looks for no file that does not
end in `.py`. So the runtime's files are copied with another suffix, and compiled under such a
name. A probe runs the text of this file and then `load`, in Python 3.8 or later.
"""

import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import CodeType

SUFFIX = ".probe"


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), f"<{fullname}>", "exec")


def load(folder: str, module: str) -> None:
    sys.path_importer_cache[folder] = FileFinder(folder, (_Loader, [SUFFIX]))
    name = f"{module}_runtime"
    loader = _Loader(name, f"{folder}/__init__{SUFFIX}")
    spec = spec_from_file_location(
        name, loader.path, loader=loader, submodule_search_locations=[folder]
    )
    assert spec
    runtime = module_from_spec(spec)
    sys.modules[name] = runtime
    loader.exec_module(runtime)
    # Only now may a probe in another thread find it.
    sys.modules[module] = runtime
