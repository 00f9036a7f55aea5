"""Whether the tests can have shown every call of a site, so that an option can be done without."""

import ast
import re

from codemod.core.questions import Test
from codemod.python.facts.origins import family
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import called_name
from codemod.python.syntax.sites import File, Site
from codemod.python.testing import is_test


def enclosing_test(site: Site) -> Test | None:
    """The test function that holds the site. None for a helper, which has callers that we miss."""
    if len(site.functions) != 1 or not is_test(site.functions[0].name):
        return None
    (function,) = site.functions
    is_called = function.name in _mentioned_tests(site.file)
    # Hypothesis draws other cases in every run.
    if is_called or "given" in map(called_name, site.decorators):
        return None
    parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    is_plain = parameters in ([], ["self"]) and not site.decorators
    has_one_case = is_plain and len(family(site.file, site.scope)) <= 1
    namesakes = re.findall(rf"def ({function.name}\w+)", site.file.source.text)
    return Test(function.name, has_one_case, tuple(namesakes))


def tests_of_repair(site: Site) -> Test | None:
    """Those all of whose cases must run. A repair in a helper needs all tests of its file."""
    if "hypothesis" in site.file.libraries:
        return enclosing_test(site)
    return enclosing_test(site) or Test("", has_one_case=False)


@per_file
def _mentioned_tests(file: File) -> set[str]:
    """The names that start with `test`, other than where they are defined."""
    return set(re.findall(r"test(?<!\wtest)(?<!def test)\w*", file.source.text))
