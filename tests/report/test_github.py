from redraft.core import review as records
from redraft.report import github
from redraft.report.layout.review import review_receipt


def review(**found):
    return review_receipt(
        records.Review(verdict="worse", reason="A test fails.", base="a", head="b", files=1, **found)
    )


def change(number, **more):
    return records.Change(
        path="a.py", name=f"f{number}", line=1, status="edited", outcome="differs", detail="differs", **more
    )


def test_only_the_gravest_ten_are_annotated():
    broken = records.TestNote(path="test_a.py", name="test_last", outcome="broken", detail="It fails.")
    lines = github.annotations(review(changes=tuple(map(change, range(30))), tests=(broken,))).splitlines()
    assert [line.split()[0] for line in lines] == ["::error", *["::warning"] * 9]
    assert "test_last" in lines[0]


def test_a_summary_fits_in_what_the_step_has_left():
    found = review(changes=tuple(change(number, test="assert '語' == 1\n" * 2000) for number in range(60)))
    for used in (0, 999_000):
        summary = github.summary(found, used)
        assert used + len(summary) < 2**20
        assert "cut to fit" in summary.decode() and "f0" in summary.decode()
    assert b"cut to fit" not in github.summary(review(changes=(change(0),)))
