import ruff

from redraft.code.checks.lint import lint


async def test_problems_are_counted_and_shown_with_their_lines():
    finding = await lint("import os  # noqa\n\ndef f(xs=[]):\n    return missing\n")
    assert (finding.check, finding.tier, finding.status) == ("lint", "measured", "fail")
    assert (finding.value, finding.noise) == (3, 0)
    assert "line 4: Undefined name `missing` (F821): return missing" in finding.detail


async def test_style_star_imports_and_the_users_settings_do_not_count(tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text("lint.extend-select = ['ALL']")
    monkeypatch.chdir(tmp_path)
    finding = await lint("from math import *\ndef F( l ):\n\tx=sqrt(l);return x" + " + 1" * 60)
    assert (finding.status, finding.value) == ("pass", 0)


async def test_code_that_does_not_parse_fails():
    assert (await lint("def f(:\n\ud800")).status == "fail"


async def test_without_ruff_the_finding_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setattr(ruff, "find_ruff_bin", lambda: str(tmp_path / "ruff"))
    finding = await lint("never_linted_before = 1")
    assert (finding.status, finding.value) == ("unknown", None)
