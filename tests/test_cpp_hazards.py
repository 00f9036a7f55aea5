"""Each hazard is built with glog as it was, and with Paddle as it became. Both are run."""

import signal

import pytest
from hazards import AROUND_LEFT, CASES, LEFT, OLD, PASSES, PRELUDE, build, paddle_flags, source
from in_memory import migrate

pytestmark = pytest.mark.xdist_group("hazards")


@pytest.fixture(scope="module")
def with_glog(tmp_path_factory, glog):
    return build(tmp_path_factory.mktemp("glog"), OLD, "-DWITH_GLOG", "-lglog")


@pytest.fixture(scope="module")
def with_paddle(tmp_path_factory, paddle):
    # Built without glog, so a check that was left would not compile.
    new = migrate(OLD, "main.cc", width=80)
    return build(tmp_path_factory.mktemp("paddle"), new, *paddle_flags(paddle))


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict_with_glog(with_glog, number):
    code, text = CASES[number]
    assert with_glog(number).returncode == (0 if text is PASSES else -signal.SIGABRT), code


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict_and_text_with_paddle(with_paddle, number):
    code, text = CASES[number]
    done = with_paddle(number)
    assert done.returncode == (0 if text is PASSES else 1), (code, done.stderr)
    assert (text or "") in done.stderr


@pytest.mark.parametrize("is_migrated", [False, True])
def test_sites_that_are_left_keep_their_abort(tmp_path, glog, paddle, is_migrated):
    text = source(LEFT, PRELUDE + AROUND_LEFT)
    text = migrate(text, "main.cc", width=80) if is_migrated else text
    run = build(tmp_path, text, "-DWITH_GLOG", "-lglog", "-pthread", *paddle_flags(paddle))
    for number, code in enumerate(LEFT):
        done = run(number)
        assert (done.returncode, "Check failed" in done.stderr) == (-signal.SIGABRT, True), code
