"""The live preview without a browser: the previewer, step by step, and the server."""

import http.client
import io
import json
import re
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe.engine import execute
from ganrecipe.engine.options import Options
from ganrecipe.loading.work import Work
from ganrecipe.watch import previewer, stamps
from ganrecipe.watch.previewer import Previewer
from ganrecipe.watch.server import serving
from ganrecipe.watch.state import PageState
from tests.helpers.examples import load_plan
from tests.helpers.watching import FILM, MURAL, RECIPE, pixels, save


class Watch:
    """A previewer that takes a turn only when the test says so."""

    def __init__(self, text, model, changes=()):
        save(text)
        self.model, self.state = model, PageState("art.yaml")
        self.previewer = Previewer(
            partial(Work.open, "art.yaml", model, changes), Options(), self.state
        )
        self.previewer.refresh()

    def catch_up(self):
        assert self.previewer.is_outdated()
        self.previewer.refresh()
        assert not self.previewer.is_outdated()

    def save(self, text, name="art.yaml"):
        save(text, name)
        self.catch_up()

    @property
    def latest(self):
        return self.state.history.pictures[-1]

    @property
    def versions(self):
        return [picture["version"] for picture in self.state.as_json()["versions"]]

    def is_faithful(self):
        expected = np.asarray(ganrecipe.render("art.yaml", self.model))
        return not self.state.problems and abs(pixels(self.latest) - expected).max() <= 1


@pytest.fixture
def watch(here, deep):
    standin = str(deep()[0])
    return lambda text=RECIPE, model=standin, **rest: Watch(text, model, **rest)


@pytest.fixture
def computed(monkeypatch):
    """The keys of the stages that have been computed, as opposed to reused."""
    keys, compute = set(), execute._compute

    def note(task, *rest):
        keys.add(task.stage.key)
        return compute(task, *rest)

    monkeypatch.setattr(execute, "_compute", note)
    return keys


def steps_among(keys, model):
    return [str(step) for step in load_plan("art.yaml", model).steps if step.stage.key in keys]


def test_a_save_computes_only_from_the_first_changed_step(watch, computed):
    preview = watch()
    computed.clear()
    preview.save(RECIPE.replace("1.5", "2"))
    assert steps_among(computed, preview.model)[:2] == ["multiply at layer 5", "layer 6"]
    assert preview.versions == [1, 2] and preview.is_faithful()


def test_late_edits_do_not_push_early_steps_out_of_the_cache(watch, computed, monkeypatch):
    monkeypatch.setattr(previewer, "_CACHE", 10**6)
    preview = watch()
    for by in range(2, 9):
        preview.save(RECIPE.replace("1.5", str(by)))
    computed.clear()
    preview.save(RECIPE.replace("5:", "2:"))
    assert steps_among(computed, preview.model)[0] == "multiply at layer 2"
    assert preview.is_faithful()


def test_a_newer_save_cancels_the_render_in_flight(watch, monkeypatch):
    preview, compute, tasks = watch(), execute._compute, []

    def interrupt(task, *rest):
        tasks.append(task)
        if len(tasks) == 3:
            save(RECIPE.replace("1.5", "3"))
        return compute(task, *rest)

    monkeypatch.setattr(previewer, "POLL", 0)
    monkeypatch.setattr(execute, "_compute", interrupt)
    save(RECIPE.replace("1.5", "2"))
    preview.previewer.refresh()
    assert len(tasks) == 3 and preview.versions == [1]
    preview.catch_up()
    assert preview.versions == [1, 2] and preview.is_faithful()


def test_a_save_that_leaves_the_picture_alone_computes_nothing(watch, computed):
    preview = watch()
    computed.clear()
    preview.save(RECIPE)
    assert preview.versions == [1]
    preview.save(RECIPE + "# a thought\n")
    assert preview.versions == [1, 2] and not computed and preview.is_faithful()


def test_an_error_has_its_line_and_leaves_the_last_picture(watch):
    preview = watch()
    preview.save(RECIPE.replace("multiply", "multipy"))
    [problem] = preview.state.problems
    assert problem["place"] == "art.yaml:5:7" and "multipy: 1.5" in problem["excerpt"]
    assert preview.versions == [1]
    preview.save(RECIPE)
    assert preview.versions == [1] and not preview.state.problems


def test_a_failure_while_drawing_is_shown_and_survived(watch, monkeypatch, capsys):
    preview = watch()
    monkeypatch.setattr(execute, "_compute", lambda *_: 1 / 0)
    preview.save(RECIPE.replace("1.5", "2"))
    assert "ZeroDivisionError" in preview.state.problems[0]["message"]
    assert "Traceback" in capsys.readouterr().err
    assert preview.versions == [1] and preview.state.drawing is None


def test_bases_are_watched_even_if_missing_or_broken(watch):
    preview = watch("extends: near.yaml\n")
    preview.save("extends: far.yaml\n", "near.yaml")
    preview.save("grid: [[", "far.yaml")
    assert "far.yaml" in preview.state.problems[0]["place"]
    preview.save(RECIPE, "far.yaml")
    names = [recipe["name"] for recipe in preview.latest.facts["recipes"]]
    assert names == ["art.yaml", "near.yaml", "far.yaml"]


def test_a_mask_is_watched_for_as_long_as_it_is_used(watch):
    preview = watch(RECIPE + "    - ablate: {mask: mask.png}\n")
    for side in (4, 50):
        Image.radial_gradient("L").resize((side, side)).save("mask.png")
        preview.catch_up()
        assert preview.is_faithful()
    assert preview.versions == [1, 2]
    preview.save(RECIPE)
    Path("mask.png").unlink()
    assert not preview.previewer.is_outdated()


@pytest.mark.parametrize("line, model", [("model: own\n", None), ("", "own")])
def test_a_model_given_by_path_is_watched(watch, deep, line, model):
    preview = watch(line + RECIPE, model=model)
    Path("own").mkdir()
    preview.catch_up()
    for name in ("config.json", "pytorch_model.bin"):
        assert preview.state.problems
        Path("own", name).write_bytes((deep()[0] / name).read_bytes())
        preview.catch_up()
    assert preview.is_faithful()


@pytest.mark.parametrize("begin", [Path.unlink, lambda path: path.write_text("")])
def test_half_a_save_is_waited_out(here, monkeypatch, begin):
    path, naps = Path("art.yaml"), []
    path.write_text("old")
    before = stamps.Stamps([path])
    begin(path)

    def nap(_):
        naps.append(None)
        if len(naps) == 3:
            path.write_text("newer")

    monkeypatch.setattr(stamps, "_GRACE", 60)
    monkeypatch.setattr(stamps.time, "sleep", nap)
    assert before.settled().seen[path].size == len("newer")


def test_a_deleted_recipe_is_reported_and_awaited(watch, monkeypatch):
    monkeypatch.setattr(stamps, "_GRACE", 0)
    preview = watch()
    Path("art.yaml").unlink()
    preview.catch_up()
    assert "Cannot read" in preview.state.problems[0]["message"]
    preview.save(RECIPE)
    assert preview.is_faithful()


def test_changes_from_outside_apply(watch):
    assert watch(changes=("seed=77",)).latest.facts["cells"][0]["seed"] == "77"


def test_frames_belong_to_one_version_and_are_remembered(watch, computed):
    preview = watch(FILM)
    first = pixels(preview.latest)
    preview.state.show_frame(12)
    preview.catch_up()
    assert (pixels(preview.latest) != first).any()
    computed.clear()
    preview.state.show_frame(0)
    preview.catch_up()
    assert preview.versions == [1] and not computed and (pixels(preview.latest) == first).all()


def test_a_shortened_film_shows_its_last_frame(watch):
    preview = watch(FILM)
    preview.state.show_frame(20)
    preview.save(FILM.replace("24", "5"))
    assert preview.latest.frame == preview.state.as_json()["frame"] == 4


def test_a_mural_is_shown_by_true_crops(watch):
    preview = watch(MURAL)
    before = preview.latest
    preview.state.move_proof(3, (1, 0))
    preview.catch_up()
    *unmoved, moved = preview.latest.regions
    assert all(preview.latest.finished[area] is before.finished[area] for area in unmoved)
    assert moved.bounds == (12000 - 512, 0, 512, 512)
    expected = np.asarray(ganrecipe.render("art.yaml", preview.model, region=moved.bounds))
    assert abs(pixels(preview.latest)[moved.top :, moved.left :] - expected).max() <= 1


def test_the_history_is_bounded_and_drops_other_frames_before_versions(watch):
    preview = watch(FILM)
    history = preview.state.history
    history.capacity = 3.5 * preview.latest.weight
    preview.save(FILM + "# 2")
    for frame in (1, 2, 3):
        preview.state.show_frame(frame)
        preview.catch_up()
    assert [(p.version, p.frame) for p in history.pictures] == [(1, 0), (2, 2), (2, 3)]
    for version in (3, 4, 5):
        preview.save(FILM + f"# {version}")
    assert preview.versions == [3, 4, 5]
    history.most = 2
    preview.save(FILM + "# 6")
    assert preview.versions == [5, 6]


def ask(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(address.split("/")[2], timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read(), reply.headers


@pytest.fixture
def served(watch):
    preview = watch(FILM)
    with serving(preview.state) as address:
        yield preview, address


def test_the_server_gives_its_results_and_nothing_else(served):
    preview, address = served
    name = preview.latest.id
    tile = Image.open(io.BytesIO(ask(address, f"/pictures/{name}/0")[1]))
    assert (np.asarray(tile) == pixels(preview.latest)).all()
    assert "default-src 'none'" in ask(address, "/")[2]["Content-Security-Policy"]
    for path in ("/art.yaml", "/../server.py", f"/pictures/{name}/9", "/pictures/x/0", "/frame"):
        assert ask(address, path)[0] == 404


def test_the_server_answers_only_its_own_page(served):
    preview, address = served
    own = address.rstrip("/")
    assert ask(address, "/state", Host="localhost:8000")[0] == 200
    for host in ("example.test", "localhost.example.test", ""):
        assert ask(address, "/state", Host=host)[0] == 403
    assert ask(address, "/state", Sec_Fetch_Site="cross-site")[0] == 403
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert ask(address, "/frame", '{"frame": 3}', **origin)[0] == 403
    for body in ("", "[" * 999, '{"frame": 24}', '{"frame": "3"}', '{"frame": -1}'):
        assert ask(address, "/frame", body, Origin=own)[0] == 400
    for body in ('{"index": 4, "x": 0, "y": 0}', '{"index": 0, "x": NaN, "y": 0}'):
        assert ask(address, "/proof", body, Origin=own)[0] == 400
    assert not preview.previewer.is_outdated()
    assert ask(address, "/frame", '{"frame": 3}', Origin=own)[0] == 200
    assert preview.state.view.frame == 3


def test_mistakes_in_the_command_are_explained(cli, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")  # or the command would set it for good
    assert cli("watch", "art.yaml", "--no-open")[0] == 2
    save(RECIPE)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, message = cli("watch", "art.yaml", "--no-open", "--port", taken.getsockname()[1])
    assert status == 2 and "Give another --port" in message
    status, _, message = cli("watch", "art.yaml", "--no-open", "--device", "abacus")
    assert status == 2 and "no device 'abacus'" in message
    status, _, message = cli("watch", "art.yaml", "--no-open", "--set", "seed")
    assert status == 2 and "sets nothing" in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_it_quietly(spawn):
    save("grid: [[")
    # A test run that is in the background would pass on its deafness to SIGINT.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = spawn("watch", "art.yaml", "--no-open", **options)
    address = re.search("http://127.0.0.1:[0-9]+/", process.stderr.readline())[0]
    assert json.loads(ask(address, "/state/after/0")[1])["problems"]
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
