import pytest

from redraft.report import html
from redraft.report.layout.run import run_receipt
from tests.report.samples import code_run, hostile_run, prose_run
from tests.support.browser import PHONE, chromium, visit

pytestmark = pytest.mark.slow

UNFOLD = "document.querySelectorAll('details').forEach(d => d.open = true)"
CUT_OFF = """[...document.querySelectorAll('.redraft *')].filter(
    e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth).length"""
PAPER = "getComputedStyle(document.querySelector('.redraft')).backgroundColor"
WHITE = "rgb(255, 255, 255)"
HOST = """<!doctype html><meta charset=utf-8><style>
    .output table tbody td { text-align: right } .line, .pill { display: none }
    </style><div class=host><h2>Mine</h2><p class="muted good">Mine</p><table><td>Mine</table></div>"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(source, **options):
        file = tmp_path / "page.html"
        file.write_text(source, "utf-8")
        return visit(browser, file.as_uri(), **options)

    return open_page


@pytest.mark.parametrize("language", [None, "python"])
@pytest.mark.parametrize("view", [html.page, html.notebook])
def test_hostile_text_runs_nothing_and_loads_nothing(opened, view, language):
    with opened(view(run_receipt(hostile_run(language)))) as seen:
        seen.page.evaluate(UNFOLD)
        assert seen.page.locator("script, img, iframe, a").count() == 0
        assert seen.page.evaluate("window.hacked") is None
        assert (seen.requests, seen.errors) == ([seen.page.url], [])


def test_the_policy_would_stop_a_script_that_got_in(opened):
    with opened(
        html.page(run_receipt(prose_run())).replace("<main>", "<script>window.hacked = 1</script><main>")
    ) as seen:
        assert seen.page.evaluate("window.hacked") is None
        assert "Content Security Policy" in seen.errors[0]


@pytest.mark.parametrize("run", [code_run(), prose_run(), hostile_run(), hostile_run("python")])
def test_nothing_is_wider_than_a_phone(opened, run):
    with opened(html.page(run_receipt(run)), viewport=PHONE) as seen:
        seen.page.evaluate(UNFOLD)
        assert (seen.overflow(), seen.page.evaluate(CUT_OFF)) == (0, 0)


def test_the_diff_is_side_by_side_when_wide_and_stacked_when_narrow(opened):
    with opened(html.page(run_receipt(prose_run()))) as seen:
        old, new = (seen.page.locator(f".pair .{side}").first for side in ("old", "new"))
        assert old.bounding_box()["y"] == new.bounding_box()["y"]
        seen.page.set_viewport_size(PHONE)
        assert old.bounding_box()["x"] == new.bounding_box()["x"]


def test_the_keyboard_opens_folded_content(opened):
    with opened(html.page(run_receipt(code_run())), java_script_enabled=False) as seen:
        folded = seen.page.get_by_text("test_value[199]").first
        assert not folded.is_visible()
        seen.page.keyboard.press("Tab")
        seen.page.keyboard.press("Enter")
        assert folded.is_visible()


def test_print_is_light_and_shows_folded_content(opened):
    with opened(html.page(run_receipt(prose_run())), color_scheme="dark") as seen:
        rejected = "A new footbridge is coming to Mill Street."
        assert seen.page.evaluate(PAPER) != WHITE and rejected not in seen.page.inner_text("main")
        seen.page.emulate_media(media="print")
        assert seen.page.evaluate(PAPER) == WHITE and rejected in seen.page.inner_text("main")


def test_a_notebook_and_a_receipt_leave_each_other_alone(opened):
    styles = """[document.documentElement, ...document.querySelectorAll('body, .host *')].map(e => {
        const s = getComputedStyle(e); return [s.color, s.font, s.margin, s.padding, s.backgroundColor] })"""
    with opened(HOST) as seen:
        untouched = seen.page.evaluate(styles)
    with opened(f"{HOST}<div class=output>{html.notebook(run_receipt(code_run()))}</div>") as seen:
        assert seen.page.evaluate(styles) == untouched
        assert seen.page.locator(".pill").first.is_visible()
        assert seen.page.locator(".checks td").first.evaluate("e => getComputedStyle(e).textAlign") == "start"


@pytest.mark.parametrize(
    "darken",
    [
        "document.body.dataset.jpThemeLight = 'false'",
        "document.documentElement.setAttribute('theme', 'dark')",
    ],
    ids=["jupyter", "colab"],
)
def test_a_cell_follows_the_notebooks_theme_and_not_the_systems(opened, darken):
    with opened(HOST + html.notebook(run_receipt(prose_run())), color_scheme="dark") as seen:
        assert seen.page.evaluate(PAPER) == WHITE
        seen.page.evaluate(darken)
        assert seen.page.evaluate(PAPER) != WHITE
