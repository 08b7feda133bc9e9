"""The report in headless Chromium."""

import pytest

from support.browsers import LONG, MARKUP, chromium
from support.reports import full_rows
from support.rows import write_jsonl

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


@pytest.fixture
def page(browser, report_file):
    page = browser.new_page(offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(report_file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    yield page
    page.close()
    assert (requests, complaints) == ([report_file.as_uri()], [])


def test_the_leaderboard_sorts(page):
    def column(number):
        cells = page.locator(f".board tbody td:nth-child({number})").all_inner_texts()
        return [cell.split()[0] for cell in cells]

    def sort_by(heading):
        page.locator(".board th button", has_text=heading).click()

    assert column(1) == ["1", "2", "3"]
    sort_by("Rank")
    assert column(1) == ["3", "2", "1"]
    sort_by("Accuracy")
    assert column(1) == ["1", "2", "3"]
    sort_by("Run")
    assert column(1) == ["1", "3", "2"]
    for _ in range(2):
        sort_by("Lead")
        assert column(5)[-1] == "–"
    leads = [float(lead) for lead in column(5)[:-1]]
    assert leads == sorted(leads)


def test_text_stays_text(page):
    assert page.title() == "3 runs compared · steady report"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.locator(".board td.name").all_inner_texts() == [MARKUP, LONG, FORMULA]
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
