"""What passes under pytest passes here. `benchmarks.pytest_parity` holds these against pytest itself."""

import pytest

from tests.support.styles import CODE, STYLES
from tests.support.user_tests import judged, opened, statuses, write


@pytest.mark.parametrize("style", STYLES)
async def test_an_unusual_style_passes(style, tmp_path):
    write(tmp_path, STYLES[style])
    # The comment makes it another version than the draft, and so a second run.
    findings = await judged(CODE + "# revised", tmp_path / "test_lib.py", draft=tmp_path / "lib.py")
    assert {(finding.status, finding.detail) for finding in findings} == {("pass", "")}


@pytest.mark.parametrize("style", ["tests under a condition", "tests from a factory", "subTest"])
async def test_an_unusual_style_can_still_fail(style, tmp_path):
    write(tmp_path, STYLES[style])
    tests = await opened(tmp_path / "test_lib.py", draft=tmp_path / "lib.py")
    assert set(statuses(await tests.check(CODE.replace("return a + b", "return a or None")))) == {"fail"}
