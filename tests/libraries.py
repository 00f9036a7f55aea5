"""The heavy libraries, which `scripts/test` does not install and CI does."""

import importlib.util

from conftest import need


def installed(name):
    need(importlib.util.find_spec(name), f'{name} (scripts/setup "[test,libraries]")')
