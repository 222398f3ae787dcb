"""The live preview's page, in headless Chromium."""

import base64
import io
import os
import shutil
import threading
import wave
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

import ganrecipe
from ganrecipe.watch.secret import Secret
from ganrecipe.watch.server import serving
from tests.helpers.watching import FILM, MURAL, RECIPE, Watch, pixels, save, saved

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=900,800"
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
    def __init__(self, browser, model):
        self.browser, self.model, self.running = browser, model, ExitStack()

    def start(self, text, port=0):
        """A command, whose address it gives."""
        self.watch, secret = Watch(text, self.model), Secret()
        thread = threading.Thread(target=self.watch.previewer.run, daemon=True)
        thread.start()
        self.running.callback(thread.join)
        self.running.callback(self.watch.previewer.stopping.set)
        server = serving(self.watch.state, self.watch.actions, secret, port)
        return f"{self.running.enter_context(server)}#{secret.ticket}"

    def open(self, text=RECIPE):
        self.browser.get(address := self.start(text))
        self.says("#about", "Version 1")
        return address

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def script(self, code):
        return self.browser.execute_script(code)

    def press(self, *keys, holding=Keys.NULL):
        ActionChains(self.browser, 0).key_down(holding).send_keys(*keys).key_up(holding).perform()

    def until(self, holds):
        WebDriverWait(self.browser, 60, 0.05, [StaleElementReferenceException]).until(
            lambda _: holds()
        )

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def says(self, selector, text):
        self.until(lambda: text in self.text(selector))

    def drafts(self, text):
        self.until(lambda: text in self.watch.state.draft.text)

    def middle(self, side, width, height):
        """The pixels about the middle of a pane."""
        address = self.script(f"return document.querySelector('#{side} canvas').toDataURL()")
        image = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")
        left, top = (image.width - width + 1) // 2, (image.height - height + 1) // 2
        return np.asarray(image.crop((left, top, left + width, top + height)), int)

    def shows(self, version, frame=0, side="latest"):
        """Waits for that picture to be painted, and checks every pixel at its actual size."""

        def is_painted():
            pane = self.watch.state.panes.get(side)
            is_drawn = pane and (pane.version.number, pane.frame) == (version, frame)
            return is_drawn and pane.preview.name == self.script(f"return {side}.dataset.picture")

        self.until(is_painted)
        self.script("actual.click()")
        expected = pixels(self.watch.state.panes[side].preview)
        assert (self.middle(side, 256, 128) == expected).all()


@pytest.fixture
def page(browser, here, deep):
    page = Page(browser, str(deep()[0]))
    with page.running:
        yield page
        lines = [line["message"] for line in browser.get_log("browser")]
        browser.get("about:blank")
    # Script errors and breaches of the page's policy, but not requests that failed.
    assert [line for line in lines if "Failed to load resource" not in line] == []


def test_the_controls_edit_the_recipe(page):
    page.open()
    page.find("[type=range][aria-label=multiply]").send_keys(Keys.RIGHT * 10)
    page.find("[aria-label='Layer of multiply']").send_keys(Keys.LEFT * 3)
    page.find("#cells button").send_keys(Keys.RIGHT)
    page.find("#search").send_keys("volc", Keys.ENTER)
    expected = RECIPE.replace("5:", "2:").replace("1.5", "1.6").replace("valley", "volcano")
    page.drafts(expected)
    page.says("#recipes", "multiply: 1.6")
    page.shows(version=None)
    assert saved() == RECIPE
    page.press("s", holding=Keys.CONTROL)
    page.shows(version=2)
    assert saved() == expected
    page.press("z", holding=Keys.CONTROL)
    page.until(
        lambda: page.find("[type=number][aria-label=multiply]").get_property("value") == "1.5"
    )
    assert saved() == RECIPE


def test_a_child_is_adopted_and_saved(page):
    page.open()
    page.find("#lock").click()
    page.find("#breed").click()
    page.until(lambda: page.script("return children.children.length") > 1)
    page.find("#children button:nth-child(2)").click()
    page.drafts("[[{class: alp, seed: 0}, {class: ")
    page.find("#save").click()
    page.says("#notice", "Saved out")


def test_versions_are_compared_and_restored_and_recipes_stay_text(page):
    page.open()
    markup = "<img src=x onerror=alert(1)>"
    save(RECIPE.replace("multiply", markup))
    page.says("#problems", "art.yaml:5:7")
    page.says("#problems", markup)
    save(RECIPE.replace("1.5", "3") + f"# {markup}")
    page.shows(version=2)
    page.find("#strip button:last-child").click()
    page.shows(version=1, side="earlier")
    page.says("#changes", "from 1.5 to 3")
    assert "1.5" in page.text("#recipes .was") and markup in page.text("#recipes .added")
    assert not page.browser.find_elements("css selector", "img:not(#strip img)")
    size = page.find("#strip img").size
    assert size["width"] == 2 * size["height"]
    page.find("#toggle").click()
    page.find("#toggle").click()
    assert page.text("#zoom") == "100%"
    page.find("#restore").click()
    page.drafts(RECIPE)


def test_a_film_plays_in_step_with_its_sound_unless_it_is_broken(page):
    with wave.open("song.wav", "wb") as song:
        song.setparams((1, 2, 8000, 0, "NONE", ""))
        song.writeframes(np.repeat(np.int16([0, 8000]), 8000).tobytes())
    page.open(FILM.replace("loop: true", "rate: 10, audio: song.wav, start: 1"))
    page.press(".", ".", ".", ",")
    page.shows(version=1, frame=2)
    page.until(lambda: page.script("return sound.duration") == pytest.approx(0.6))
    page.press(" ")
    for frames in ("45", "01"):  # to the end, and round again
        page.until(lambda frames=frames: page.script("return latest.dataset.frame") in frames)
    assert not page.script("return sound.paused")
    save("grid: [[")
    page.says("#status", "Not drawn")
    before = page.text("#frame-number")
    page.press(".", " ")
    assert page.script("return sound.paused") and page.text("#frame-number") == before


def test_a_double_click_on_a_mural_shows_its_true_pixels_there(page):
    page.open(MURAL)
    page.says("#latest figcaption", "Approximate")
    pointer = ActionChains(page.browser, 0).move_to_element_with_offset(page.find("#stage"), 90, 40)
    pointer.perform()
    spot = page.text("#coordinates")
    ActionChains(page.browser, 0).double_click().move_by_offset(1, 0).move_by_offset(
        -1, 0
    ).perform()
    assert page.text("#coordinates") == spot and page.text("#zoom") == "100%"
    page.press(Keys.RIGHT * 5)
    x, y = map(int, page.text("#coordinates").split(" px")[0].split(","))
    assert x == pytest.approx(int(spot.split(",")[0]) - 90 + 5 * 60, abs=1)
    assert f"{x / 300 * 25.4:.1f}" in page.text("#coordinates")
    near = np.asarray(ganrecipe.render("art.yaml", page.model, region=(x - 21, y - 21, 43, 43)))
    windows = np.lib.stride_tricks.sliding_window_view(near, (40, 40, 3))  # for rounding
    page.until(lambda: abs(windows - page.middle("latest", 40, 40)).max((3, 4, 5)).min() <= 1)


def test_a_page_outlives_its_command_and_needs_the_next_ones_secret(page):
    port = int(page.open().split(":")[2].split("/")[0])
    save(RECIPE.replace("1.5", "3"))
    page.shows(version=2)
    page.press("[")
    page.shows(version=1, side="earlier")
    page.running.close()
    with page.watch.state.changing():
        pass  # ends the request that is waiting, as the end of the process would
    page.says("#status", "Stopped")
    page.press("]")
    assert page.text("#earlier figcaption") == "Version 1" and page.script("return strip.inert")
    address = page.start(RECIPE.replace("alp", "hay"), port)
    page.says("#cells", "hay")
    assert not page.find("#earlier").is_displayed()
    page.find("#reroll").click()
    page.says("#notice", "can only look")
    page.browser.get(address)
    page.until(lambda: page.find("#reroll").click() or page.watch.state.draft.is_changed)


def test_a_narrow_page_cuts_nothing_off(page):
    size = {"width": 500, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    page.running.callback(page.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
    page.open("grid: {columns: 7, cell: alp}\noutput: {region: [0, 0, 8, 8]}")
    save("grid: [[")
    page.says("#status", "still version 1")
    cut_off = "(node) => node.scrollWidth > node.clientWidth"
    assert not page.script(
        f"return [...document.querySelectorAll('html, header *')].some({cut_off})"
    )
    lines = "[...document.querySelectorAll('#cells small')].map((node) => node.clientHeight)"
    assert len(set(page.script(f"return {lines}"))) == 1
