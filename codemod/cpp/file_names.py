"""The names of the files that say how a C++ project is built."""

import re

BUILD_FILE = re.compile(
    r"CMakeLists\.txt|(?:GNUm|M|m)akefile(?:\.am)?|meson\.build|BUILD|WORKSPACE|\.bazelrc"
    r"|.*\.(?:cmake|mk|bazel|bzl|gni?|gypi?)"
)
