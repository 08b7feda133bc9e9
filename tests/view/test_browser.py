"""`steady view`, started as a user starts it, in headless Chromium."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from support.browsers import LONG, MARKUP, chromium
from support.reports import full_rows, graded_rows
from support.rows import write_jsonl

pytest.importorskip("flask")
expect = pytest.importorskip("playwright.sync_api").expect

IN_A_FORMULA = rf"$\text{{{MARKUP}}}$ $\href{{javascript:document.title='ran'}}{{x}}$ {{{{7*7}}}}"


@contextmanager
def serving(rows):
    command = [Path(sys.executable).with_name("steady"), "view", rows]
    with subprocess.Popen(command, cwd=rows.parent, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip(), server
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    rows = [
        row | {"question": MARKUP, "response": f"{LONG} {MARKUP} {IN_A_FORMULA}\x1b[31m\n{row['response']}"}
        for run, skill in ((MARKUP, 0.9), (LONG, 0.4))
        for row in full_rows(run, skill=skill, items=4, dataset=LONG, categories=(MARKUP, LONG))
    ]
    with serving(write_jsonl(tmp_path_factory.mktemp("view") / "rows.jsonl", rows)) as found:
        yield found


@pytest.mark.parametrize("width", [1280, 390])
def test_from_a_figure_to_the_reason_for_a_reading(browser, served, width):
    address, _ = served
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)

    def check():
        page.wait_for_load_state()
        assert page.title().endswith("steady")
        assert page.locator("main img, main script, math [href]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto(address)
    check()
    page.locator("td a").first.click()
    with page.expect_navigation():
        page.select_option("[name=status]", "correct")
    assert "status=correct" in page.url
    check()
    page.locator(".card h3 a").first.click()
    expect(page.locator(".response").first).to_contain_text(MARKUP)
    expect(page.locator(".response").first).to_contain_text("{{7*7}}\\x1b[31m")
    page.locator(".why summary").first.click()
    expect(page.locator(".why .won").first).to_be_visible(timeout=30_000)
    check()
    for name in ("Compare", "Rules"):
        page.get_by_role("link", name=name, exact=True).click()
        check()
    page.close()
    assert ([url for url in requests if not url.startswith(address)], complaints) == ([], [])


def test_it_listens_on_loopback_alone(served):
    sockets = psutil.Process(served[1].pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_one_key_labels_a_response_and_a_kill_loses_none(browser, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", graded_rows("a", [1, 0, 1]))
    page = browser.new_page()

    def labels():
        return page.locator("[name=label]").evaluate_all("(fields) => fields.map((each) => each.value)")

    with serving(rows) as (address, server):
        page.goto(f"{address}rows")
        for key in ("d", "=", "-"):
            page.keyboard.press("ArrowRight")
            page.keyboard.press(key)
        expect(page.locator("output")).to_have_text(["Saved"] * 3, timeout=30_000)
        page.reload()
        assert labels() == ["D", "C", "no answer"]
        server.kill()
        server.wait()
        page.locator(".card").first.press("a")
        expect(page.locator("output").first).to_contain_text("Not saved")
    with serving(rows) as (address, _):
        page.goto(f"{address}rows")
        assert labels() == ["D", "C", "no answer"]
    page.close()
