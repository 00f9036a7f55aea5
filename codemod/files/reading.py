"""Paths and bytes -> sources."""

import io
import os
import re
import stat
import tokenize

from codemod.core import FileError, Language, Source
from codemod.cpp.source import CppSource
from codemod.python.source import PythonSource

SOURCES: dict[Language, type[Source]] = {Language.PYTHON: PythonSource, Language.CPP: CppSource}
CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl", ".cu", ".cuh", ".kps", ".mm")
# Parsing takes up to 200 times a dense file's size in memory.
SIZE_LIMIT = 5 * 2**20
TOO_LARGE = f"larger than the size limit of {SIZE_LIMIT >> 20} MiB"
# Every name that --verify inserts starts with this. It is split so that this file can be read.
PROBE_PREFIX = "_codemod" + "_probe_"
JOURNAL_FOLDER = ".codemod-verify"


def language_of(name: str) -> Language | None:
    name = name.lower()
    if name.endswith(".py"):
        return Language.PYTHON
    if name.endswith(CPP_SUFFIXES):
        return Language.CPP
    return None


def read_bytes(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise FileError("cannot read: not a regular file")
        if status.st_size > SIZE_LIMIT:
            raise FileError(TOO_LARGE)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise FileError(f"cannot read: {error.strerror}") from error


def refuse_binary(data: bytes) -> None:
    if b"\0" in data:
        line = _line(data, data.index(b"\0"))
        raise FileError("binary content or UTF-16 (it holds a NUL byte)", line)


def holds_probes(data: bytes) -> bool:
    """Any part of one, but not a mere mention of the name."""
    prefix = PROBE_PREFIX.encode()
    return prefix in data and bool(
        re.search(prefix + rb"(folder\s*:=|end\s*=|call\d*\s*[.=])", data)
    )


def decode(path: str, language: Language, data: bytes) -> Source:
    if b"<<<<<<< " in data and (found := re.search(rb"(?m)^<{7} (?=(?s:.*)\n>{7} )", data)):
        raise FileError("unresolved merge conflict markers", _line(data, found.start()))
    if language is Language.CPP:
        return CppSource(path, data.decode("utf-8", "surrogateescape"))
    try:
        # Plain UTF-8 keeps a BOM in the text, where a patch needs it.
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
        source = PythonSource(path, data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        cause = f"cannot decode as {error.encoding}: declare its encoding in a coding line"
        raise FileError(cause, _line(data, error.start)) from error
    except (SyntaxError, LookupError) as error:
        raise FileError(f"cannot decode: {error}", 1) from error
    if source.encode(source.text) != data:
        raise FileError(f"writing it back as {encoding} would change other bytes")
    return source


def _line(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1
