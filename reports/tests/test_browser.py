"""index.html in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from samples import EVERY_PART, HOSTILE, PASSING, with_name_everywhere


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"]))
    program = next(found, None)
    assert program, "there is no browser; 'ci/setup browser' installs one"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, report):
    """Opens a report, which must fetch nothing and cause no error."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 720}), []
    for name in ["console", "pageerror", "dialog"]:
        page.on(name, lambda event: events.append(str(event)))
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))

    def open_report(*results):
        page.goto((report(*results).folder / "index.html").as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


def look_of(cell):
    return cell.evaluate("cell => [cell.textContent, getComputedStyle(cell).background]")


def shown_workloads(page):
    return page.locator("#workloads tr:visible th").all_text_contents()


def test_the_verdict_comes_first_and_each_part_shows(show):
    page = show(*EVERY_PART)
    assert page.inner_text("body").startswith("wrp: PASS")
    expect(page.locator("h1")).to_be_in_viewport()
    for section, words in {
        "compat": "1/2, 1 skip",
        "faults": "branch-frozen",
        "fuzz": "12,345",
        "fuzz-coverage": "87.5%",
        "bench": "5x",
        "coverage": "Not run",
        "gpu": "Not run",
    }.items():
        expect(page.locator(f"#{section}")).to_contain_text(words)
    assert page.locator("#bench img").evaluate("picture => picture.naturalWidth") > 0


def test_a_skip_and_the_model_look_unlike_a_pass(show):
    cells = show(PASSING).locator("#workloads tr", has_text="scan/short").locator("td")
    words, backgrounds = zip(*(look_of(cells.nth(column)) for column in (1, 2, 3)), strict=True)
    assert words == ("pass", "skip", "model")
    assert len(set(backgrounds)) == 3


def test_a_skip_leads_to_its_reason(show):
    page = show(PASSING)
    page.locator("#workloads tr", has_text="sort/long").get_by_role("link").click()
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.locator(":target")).to_contain_text("its loops nest too deep")


def test_the_filters_combine(show):
    page = show(PASSING)
    assert shown_workloads(page) == ["scan/short", "sort/long"]
    page.fill("#filter-name", "SORT")
    assert shown_workloads(page) == ["sort/long"]
    page.fill("#filter-name", "")
    page.select_option("#filter-status", "model")
    assert shown_workloads(page) == ["scan/short"]
    page.select_option("#filter-status", "pass")
    page.select_option("#filter-mode", label="cuda-eager")
    assert shown_workloads(page) == ["sort/long"]
    page.select_option("#filter-status", "fail")
    expect(page.locator("#filter-count")).to_have_text("0 of 2 workloads")


def test_a_real_failure_has_its_divergence_its_picture_and_its_command(show, real_failure):
    page = show(PASSING, real_failure)
    assert page.inner_text("body").startswith("wrp: FAIL")
    page.locator("#matrix").get_by_role("link", name="FAIL").click()
    failure = page.locator(":target")
    expect(failure.locator("dl")).to_contain_text("round 1, operation 1.body.1.body.0.else.1 (launch slip)")
    expect(failure.locator("dl")).to_contain_text("turn 1 within turn 2")
    expect(failure.locator("dl")).to_contain_text("3 of 5 elements differ")
    expect(failure.locator(".command")).to_contain_text("--only diverging/deep_in_bodies --modes cpu-loaded")
    red_at = """(picture, elements) => {
        const canvas = new OffscreenCanvas(900, 125).getContext("2d", {willReadFrequently: true});
        canvas.drawImage(picture, 0, 0, 900, 125);
        const pixel = (element) => canvas.getImageData(54 + 819 * (element + 0.5) / 5, 50, 1, 1).data;
        return elements.map((element) => pixel(element)[0] > 2 * pixel(element)[1]);
    }"""
    assert failure.locator("img").evaluate(red_at, [0, 1, 2, 3, 4]) == [False, False, True, True, True]


def test_names_from_files_stay_text(show):
    page = show(*with_name_everywhere(HOSTILE))
    assert page.title() == "wrp: FAIL"
    assert page.locator("script").count() == 1
    assert page.locator("img:not([src^='data:']), [onerror]").count() == 0
    assert page.locator("#bench img").evaluate("picture => picture.naturalWidth") > 0
    assert shown_workloads(page) == [HOSTILE]
    assert page.locator("#workloads td[title]").get_attribute("title") == HOSTILE
    page.fill("#filter-name", "<script>")
    assert shown_workloads(page) == [HOSTILE]
