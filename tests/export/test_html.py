"""Drives the exported page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import edgewise
from support import write

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium on PATH; on Debian, `apt-get install chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a graph's page, and checks afterwards that it raised no error and fetched nothing."""
    page, file, events = browser.new_page(offline=True), tmp_path / "graph.html", []
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: events.append(request.url))

    def opened(graph):
        graph.export("html", file)
        page.goto(file.as_uri())
        expect(page.locator("#count")).to_contain_text("Files")
        return page

    yield opened
    page.close()
    assert events == [file.as_uri()]


def test_search_walk_and_filter(shop, visit):
    page = visit(shop)
    page.fill("#search", "cart add")
    page.press("#search", "Enter")
    expect(page.locator("h2")).to_have_text("Cart.add")
    expect(page.locator("#doc")).to_contain_text("</script><img src=x")
    assert page.locator("img").count() == 0

    page.fill("#least", "0")
    expect(page.locator("#incoming b")).to_have_text(["buy", "guess"])
    dashes = page.eval_on_selector_all("#graph path", "all => all.map(each => getComputedStyle(each).strokeDasharray)")
    assert len(set(dashes)) == 2
    page.fill("#least", "0.9")
    expect(page.locator("#incoming")).to_contain_text("more at a lower confidence")

    page.fill("#least", "0.5")
    page.click("#incoming a")
    expect(page.locator("h2")).to_have_text("buy")
    page.select_option("#kind", "import")
    page.click("#incoming a")
    expect(page.locator("h2")).to_have_text('app/<b>`a\' "b" [c](d) %%|#.py')
    page.go_back()
    expect(page.locator("h2")).to_have_text("buy")


def test_a_hub_is_drawn_in_part_until_all_is_asked_for(tmp_path, visit):
    code = "def hub(): pass\n" + "".join(f"def caller{n}(): hub()\n" for n in range(400))
    with edgewise.open(write(tmp_path / "big", {"a.py": code})) as graph:
        graph.index()
        page = visit(graph)
    page.fill("#search", "caller")
    expect(page.locator("#count")).to_have_text("Matches: 100 of 400")
    page.click("#results a")
    page.click("#outgoing a")
    expect(page.locator("#graph path")).to_have_count(14)
    page.click("text=Show all 400")
    expect(page.locator("#graph path")).to_have_count(400)


def test_the_map_puts_a_package_above_what_it_uses_and_leads_to_its_files(shop, visit):
    page = visit(shop)
    app, used = (page.locator("#map a", has_text=name) for name in ("app", "shop"))
    assert app.bounding_box()["y"] < used.bounding_box()["y"]
    expect(page.locator("#map path")).to_have_count(1)
    used.click()
    expect(page.locator("h2")).to_have_text("shop")
    expect(page.locator("#members b")).to_have_text(["shop/__init__.py", "shop/cart.py"])
