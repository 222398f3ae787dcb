"""The live preview's page, in headless Chromium."""

import base64
import io
import os
import shutil
import threading
from functools import partial

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from ganrecipe.engine.options import Options
from ganrecipe.loading.work import Work
from ganrecipe.watch.previewer import Previewer
from ganrecipe.watch.server import serving
from ganrecipe.watch.state import PageState
from tests.helpers.watching import FILM, MURAL, RECIPE, pixels, save

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,860"
)


def start_chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))  # so none is downloaded


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as driver:
        yield driver


class Page:
    def __init__(self, browser, state):
        self.browser, self.state = browser, state

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def until(self, holds):
        WebDriverWait(self.browser, 60, 0.02, [StaleElementReferenceException]).until(
            lambda _: holds()
        )

    def says(self, selector, text):
        self.until(lambda: text in self.find(selector).get_property("textContent"))

    def shows(self, version, frame=0, pane="#latest"):
        """Waits for that picture to be painted, and checks every pixel."""

        def is_painted():
            shown = self.browser.execute_script("return {...arguments[0].dataset}", self.find(pane))
            return [
                picture
                for picture in self.state.history.versions()
                if (picture.version, picture.frame) == (version, frame)
                and shown == {"picture": picture.id, "painted": str(len(picture.tiles))}
            ]

        self.until(is_painted)
        canvas = self.find(f"{pane} canvas")
        address = self.browser.execute_script("return arguments[0].toDataURL()", canvas)
        image = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")
        assert (np.asarray(image) == pixels(is_painted()[0])).all()


@pytest.fixture
def page(browser, here, deep):
    save(RECIPE)
    state = PageState("art.yaml")
    previewer = Previewer(partial(Work.open, "art.yaml", str(deep()[0]), ()), Options(), state)
    thread = threading.Thread(target=previewer.run, daemon=True)
    thread.start()
    try:
        with serving(state) as address:
            browser.get_log("browser")
            browser.get(address)
            page = Page(browser, state)
            page.shows(version=1)
            yield page
            # Script errors and breaches of the page's policy. A replaced picture may be a 404.
            assert [
                line for line in browser.get_log("browser") if "404" not in line["message"]
            ] == []
            browser.get("about:blank")
    finally:
        previewer.stopping.set()
        thread.join()


def test_it_describes_the_picture_and_pans_and_zooms(page):
    page.says("#cells", "alp0valley")
    page.says("#chain", "1pack16×8")
    canvas = page.find("#latest canvas")
    fitted = canvas.rect
    page.press("1")
    assert canvas.rect["width"] == 256 and page.find("#zoom").text == "100%"
    page.press("+", "+")
    left = canvas.rect["x"]
    assert canvas.rect["width"] == 512
    page.press(Keys.RIGHT)
    assert canvas.rect["x"] == left - 60
    ActionChains(page.browser, 0).drag_and_drop_by_offset(canvas, 100, 0).perform()
    assert canvas.rect["x"] == left + 40
    page.press("0")
    assert canvas.rect == fitted


def test_an_error_leaves_the_picture_and_recipes_stay_text(page):
    markup = "<img src=x onerror=alert(1)>"
    save(RECIPE.replace("multiply", markup))
    page.says("#problems", "art.yaml:5:7")
    page.says("#problems", markup)
    page.shows(version=1)
    save(f"{RECIPE}# {markup}")
    page.says("#recipes", markup)
    assert not page.find("#problems").is_displayed()
    assert not page.browser.find_elements("css selector", "img:not(#strip img)")


def test_an_earlier_version_is_compared_with_its_recipe(page):
    save(RECIPE.replace("1.5", "3"))
    page.shows(version=2)
    page.find("#strip button:last-child").click()
    page.shows(version=1, pane="#earlier")
    page.says("#recipes mark", "multiply: 1.5")
    page.press(Keys.ESCAPE)
    page.says("#recipes", "multiply: 3")
    assert not page.find("#earlier").is_displayed()
    page.press("[")
    assert page.find("#earlier").is_displayed()


def test_a_film_has_a_slider(page):
    assert not page.find("#frame").is_displayed()
    save(FILM)
    page.shows(version=2)
    page.find("#frame").send_keys(Keys.END)
    page.shows(version=2, frame=23)
    page.press(".", ".")
    page.shows(version=2, frame=1)


def test_a_murals_proofs_can_be_moved(page):
    save(MURAL)
    page.says("#latest", "2 · 5744, 2744")
    page.find("#map button:nth-child(2)").send_keys(Keys.RIGHT)
    page.says("#latest", "2 · 6256, 2744")
    ActionChains(page.browser, 0).move_to_element_with_offset(
        page.find("#map"), 0, -60
    ).click().perform()
    page.until(lambda: page.state.view.spots[1] == pytest.approx((0.5, 0.1), abs=0.02))
