"""The report in headless Chromium."""

from contextlib import contextmanager

import pytest

from support.browsers import LONG, MARKUP, chromium
from support.reliability import likelihood_rows
from support.reports import full_rows, graded_rows
from support.rows import write_jsonl

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
# The least contrast, as WCAG defines it, of any text with what lies behind it.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const pixel = [...canvas.getImageData(0, 0, 1, 1).data];
    const [r, g, b] = pixel.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  const pairs = new Set([...document.querySelectorAll("main *, nav *")]
    .filter((e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .map((e) => `${getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]};${behind(e)}`));
  const ratios = [...pairs].map((pair) => pair.split(";").map(light)).map(([a, b]) => Math.max(a / b, b / a));
  return Math.min(...ratios);
}"""
# Scrolls each table to its end, and lists those whose name or first figure is then hidden.
HIDDEN_FIGURES = """() => [...document.querySelectorAll("table.pinned")].filter((table) => {
  table.parentElement.scrollLeft = 9999;
  const frame = table.parentElement.getBoundingClientRect();
  const cells = [...table.querySelector("tbody td").parentElement.cells];
  const [name, figure] = cells.map((cell) => cell.getBoundingClientRect());
  return name.left < frame.left - 1 || figure.left < name.right - 1 || figure.right > frame.right + 1;
}).map((table) => table.closest("section").id)"""
FORMULA = "$\\frac{1}$ 模型 {{7*7}}"


@pytest.fixture(scope="module")
def report_file(steady, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rows = [
        {**row, "question": MARKUP, "response": f"{LONG} {MARKUP}\x1b[31m\u202e\n{row['response']}"}
        for run, skill in ((MARKUP, 0.9), (FORMULA, 0.05), (LONG, 0.5))
        for row in full_rows(run, skill=skill, dataset=LONG, categories=(MARKUP, LONG))
    ]
    steady("report", write_jsonl(folder / "rows.jsonl", rows), "--out", folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def reliability_file(steady, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reliability")
    rows = likelihood_rows("a", items=40, passes=2)
    for variant, verdicts in (("letter", [1, 1, 0]), ("acc_norm", [1, 0, 0])):
        rows += graded_rows("a", verdicts, dataset="other", arm="protocol", variant=variant)
    path = write_jsonl(folder / "rows.jsonl", rows)
    steady("report", path, "--reference-ece", 0.5, "--out", folder / "report.html")
    return folder / "report.html"


@contextmanager
def opened(browser, file, size=LAPTOP, theme="light"):
    """With everything unfolded. It must ask for nothing and complain of nothing."""
    page = browser.new_page(offline=True, viewport=size, color_scheme=theme)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    yield page
    page.close()
    assert (requests, complaints) == ([file.as_uri()], [])


@pytest.fixture
def page(browser, report_file):
    with opened(browser, report_file) as page:
        yield page


def test_the_leaderboard_sorts(page):
    def column(selector):
        return [cell.split()[0] for cell in page.locator(f".board tbody {selector}").all_inner_texts()]

    def sort_by(heading):
        page.locator(".board th button", has_text=heading).click()

    assert column(".place") == ["1", "2", "3"]
    sort_by("Rank")
    assert column(".place") == ["3", "2", "1"]
    sort_by("Accuracy")
    assert column(".place") == ["1", "2", "3"]
    for _ in range(2):
        sort_by("Lead")
        assert column("td:nth-child(4)")[-1] == "–"
    leads = [float(lead) for lead in column("td:nth-child(4)")[:-1]]
    assert leads == sorted(leads)


def test_text_stays_text(page):
    assert page.title() == "3 runs compared · steady report"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.locator(".board .run").all_inner_texts() == [MARKUP, LONG, FORMULA]
    assert page.locator(".question").first.inner_text() == MARKUP
    assert f"{MARKUP}\\x1b[31m\\u202e" in page.locator("#items pre").first.inner_text()
    assert FORMULA in page.locator("#ranges svg text").all_text_contents()


def test_the_policy_stops_any_other_script(browser, report_file):
    page = browser.new_page(offline=True)
    page.set_content(report_file.read_text(encoding="utf-8") + "<script>document.title = 'ran'</script>")
    assert page.title() != "ran"
    assert page.locator("th button").count() > 0


def test_the_page_never_scrolls_sideways(page):
    for width in (320, 390, 768, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("report_file", {"leaderboard", "categories", "items"}),
        ("decision_file", {"difference", "settings", "changes", "asking", "labels", "prompts"}),
        ("reliability_file", {"calibration", "crs", "protocol"}),
    ],
)
def test_every_section_can_be_reached_and_read_at_both_sizes_in_both_themes(browser, request, file, wanted):
    with opened(browser, request.getfixturevalue(file)) as page:
        for size in (LAPTOP, PHONE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
            for section in wanted:
                page.locator(f"nav a[href='#{section}']").dispatch_event("click")
                bar, heading = (page.locator(each).bounding_box() for each in ("nav", f"#{section} h2"))
                assert bar["y"] == 0
                assert bar["height"] <= heading["y"] < size["height"]
        assert page.evaluate(HIDDEN_FIGURES) == []
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == theme
            assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_the_verdict_and_the_terms_are_on_the_first_screen(browser, decision_file):
    for size in (LAPTOP, PHONE):
        with opened(browser, decision_file, size) as page:
            for selector in (".verdict", ".terms > :nth-child(3)"):
                box = page.locator(selector).bounding_box()
                assert box["y"] + box["height"] <= size["height"], selector


def test_the_button_changes_the_theme_and_the_bar_follows_the_reader(browser, decision_file):
    with opened(browser, decision_file, PHONE, "dark") as page:
        page.click("#theme")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
        page.evaluate("document.getElementById('parser').scrollIntoView()")
        box = page.wait_for_selector("nav a[aria-current][href='#parser']").bounding_box()
        assert 0 <= box["x"] <= PHONE["width"] - box["width"]
