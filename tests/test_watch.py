"""The live preview without a browser: the previewer, step by step, and the server."""

import http.client
import io
import json
import re
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe import plugin_files
from ganrecipe.engine import execute
from ganrecipe.hacks import registry
from ganrecipe.watch import painter, pictures, previewer, stamps
from ganrecipe.watch.secret import Secret
from ganrecipe.watch.server import serving
from tests.helpers.examples import load_plan
from tests.helpers.watching import MURAL, RECIPE, TWO_FRAMES, pixels, save, saved, watch

__all__ = ["watch"]  # a fixture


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
    monkeypatch.setattr(painter, "_CACHE", 10**6)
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
    assert preview.versions == [1] and not computed and preview.is_faithful()
    assert preview.state.history.find(1).text.endswith("thought\n")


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
    assert preview.versions == [1] and preview.latest.version.number == 1


def test_bases_are_watched_even_if_missing_or_broken(watch):
    preview = watch("extends: near.yaml\n")
    preview.save("extends: far.yaml\n", "near.yaml")
    preview.save("grid: [[", "far.yaml")
    assert "far.yaml" in preview.state.problems[0]["place"]
    preview.save(RECIPE, "far.yaml")
    names = [recipe["name"] for recipe in preview.latest.version.facts["recipes"]]
    assert names == ["art.yaml", "near.yaml", "far.yaml"]


def test_a_mask_is_watched_for_as_long_as_it_is_used(watch):
    preview = watch(RECIPE + "    - ablate: {mask: mask.png}\n")
    for side in (4, 50):
        Image.radial_gradient("L").resize((side, side)).save("mask.png")
        preview.catch_up()
        assert preview.is_faithful()
    preview.look(compared=1)
    assert preview.details["changes"] == ["The mask mask.png changed."]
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
    assert watch(changes=("seed=77",)).latest.version.facts["cells"][0]["seed"] == "77"


def test_frames_belong_to_one_version_and_are_remembered(watch, computed):
    preview = watch(TWO_FRAMES)
    preview.look(frame=1)
    assert preview.is_faithful(frame=1)
    computed.clear()
    preview.look(frame=0)
    assert preview.versions == [1] and not computed and preview.is_faithful()


def test_frames_are_drawn_ahead_from_coarse_to_fine(watch):
    reel = watch(TWO_FRAMES.replace("2", "6")).latest.reel
    assert list(reel.frames) == [0, 4, 2, 1, 3, 5] and reel.ready() == "fc"


def test_a_long_film_is_reduced_until_it_fits(monkeypatch):
    monkeypatch.setattr(pictures, "_REEL", 10**5)
    reel = pictures.Reel("", 20)
    image = Image.effect_mandelbrot((512, 512), (-2, -1, 1, 1), 50).convert("RGB")
    while (frame := reel.next) is not None:
        reel.add(frame, image.copy())
    assert len(reel.frames) == 20 and reel.weight <= 10**5


def test_a_fault_in_a_later_frame_is_reported(watch):
    preview = watch(TWO_FRAMES + "    - noise: ${{ 0.5 - t }}\n")
    assert preview.state.problems[0]["message"].endswith("in frame 1")


def test_a_shortened_film_shows_its_last_frame(watch):
    preview = watch(TWO_FRAMES)
    preview.look(frame=1)
    preview.save(TWO_FRAMES.replace("2", "1"))
    assert preview.latest.frame == 0


def test_an_earlier_film_is_drawn_at_the_same_frame_with_its_own_mask(watch):
    masked = TWO_FRAMES + "    - ablate: {mask: mask.png}\n"
    Image.radial_gradient("L").save("mask.png")
    preview, expected = watch(masked), ganrecipe.render("art.yaml", watch.model, frame=1)
    for angle in (0, 90, 180):  # more than the masks that outlive their plans
        Image.linear_gradient("L").rotate(angle).save("mask.png")
        preview.catch_up()
    preview.look(frame=1, compared=1)
    assert abs(pixels(preview.state.panes["earlier"].preview) - expected).max() <= 1
    assert preview.is_faithful(frame=1)


def test_a_mask_that_only_a_later_frame_reads_is_watched(watch):
    for frame in (0, 1):
        Image.radial_gradient("L").save(f"{frame}.png")
    preview = watch(TWO_FRAMES + "    - ablate: {mask: '${{ frame }}.png'}\n")
    Image.linear_gradient("L").save("1.png")
    preview.catch_up()
    preview.look(frame=1, compared=1)
    assert preview.is_faithful(frame=1) and "changed" in preview.state.panes["earlier"].fault


def test_a_mural_has_an_overview_and_true_tiles_where_the_page_looks(watch):
    preview = watch(MURAL)
    assert max(preview.latest.preview.bounds) <= 1600 and not preview.latest.tiles
    preview.look(window=(0.95, 0, 1, 0.05))
    nearest, other = preview.latest.tiles
    assert (nearest.bounds, other.bounds) == ((11264, 0, 512, 512), (11776, 0, 224, 512))
    expected = ganrecipe.render("art.yaml", preview.model, region=other.bounds)
    assert abs(pixels(other) - expected).max() <= 1
    preview.look(window=(0.99, 0, 1, 0.05))
    assert preview.latest.tiles == [other]


def test_the_history_is_bounded_but_keeps_what_is_pinned(watch):
    preview = watch()
    preview.state.history.most, preview.state.previews.capacity = 2, 0
    preview.do("pin", 1, True)
    for by in (2, 3, 4):
        preview.save(RECIPE.replace("1.5", str(by)))
    assert preview.versions == [1, 3, 4] and len(preview.state.previews.items) == 2
    preview.look(compared=3)
    save(RECIPE.replace("1.5", "3"), "third.yaml")
    assert preview.is_faithful("earlier", "third.yaml")


def test_a_version_that_cannot_be_drawn_again_says_so(watch):
    preview = watch("model: pocket\ngrid: [[alp]]\noutput: {region: [0, 0, 8, 8]}", model=None)
    preview.state.history.capacity = preview.state.previews.capacity = 0
    preview.save(f"model: {watch.model}\n{RECIPE}")
    preview.look(compared=1)
    earlier = preview.state.panes["earlier"]
    assert earlier.preview is None and "to save memory" in earlier.fault


def test_a_comparison_marks_lines_and_names_settings(watch):
    preview = watch("wrap: none\n" + RECIPE)
    preview.save(RECIPE.replace("1.5", "2").replace("1:", "2:") + "seed: 3\n")
    preview.look(compared=1)
    details = preview.details
    assert [mark for mark, _ in details["recipes"][0]["lines"] if mark != "same"] == [
        *("removed", "was", "now", "was", "now", "added")
    ]
    assert details["changes"] == [
        "wrap was removed.",
        "hacks.1 moved to 2.",
        "hacks.5.0.multiply went from 1.5 to 2.",
        "seed was added.",
    ]


OWN_HACK = """
import ganrecipe
@ganrecipe.register
class Lift(ganrecipe.Filter):
    "Adds to every feature."
    def apply(self, z, at):
        return z + 1
"""


def test_a_file_of_hacks_is_run_again_when_it_is_saved(watch, monkeypatch):
    monkeypatch.setattr(registry.HACKS, "loaded", dict(registry.HACKS.loaded))
    monkeypatch.setattr(plugin_files, "loaded", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    save(OWN_HACK, "mine.py")
    plugin_files.load(Path("mine.py"))
    preview = watch(TWO_FRAMES + "    - lift\n")
    before = pixels(preview.latest.preview)
    preview.save(OWN_HACK + "(", "mine.py")
    assert "mine.py:8" in preview.state.problems[0]["message"]
    preview.save(OWN_HACK.replace("+ 1", "+ 2"), "mine.py")
    assert preview.is_faithful() and (pixels(preview.latest.preview) != before).any()
    preview.look(frame=1, compared=1)
    assert preview.details["changes"] == ["The code of lift changed."]
    assert "code of its hacks has changed" in preview.state.panes["earlier"].fault


def ask(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(address.split("/")[2], timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read(), reply.headers


@pytest.fixture
def served(watch):
    preview, secret = watch(), Secret()
    with serving(preview.state, preview.actions, secret) as address:
        yield preview, address, secret


def test_the_server_gives_its_results_and_nothing_else(served):
    preview, address, secret = served
    name = preview.latest.preview.name
    tile = Image.open(io.BytesIO(ask(address, f"/pictures/{name}/0")[1]))
    assert (np.asarray(tile) == pixels(preview.latest.preview)).all()
    assert "default-src 'none'" in ask(address, "/")[2]["Content-Security-Policy"]
    for path in ("/art.yaml", "/../server.py", f"/pictures/{name}/9", "/secret", "/keep", "/sound"):
        assert ask(address, path)[0] == 404
    assert not any(secret.text.encode() in ask(address, x)[1] for x in ("/", "/state", "/details"))


def test_the_server_answers_only_its_own_page(served):
    preview, address, secret = served
    own = {"Origin": address.rstrip("/"), "Secret": secret.text}
    assert ask(address, "/state", Host="localhost:8000")[0] == 200
    for host in ("example.test", "localhost.example.test", ""):
        assert ask(address, "/state", Host=host)[0] == 403
    assert ask(address, "/state", Sec_Fetch_Site="cross-site")[0] == 403
    for wrong in ({"Origin": "null"}, {"Secret": ""}, {"Secret": "é"}, {"Secret": secret.ticket}):
        assert ask(address, "/reroll", '{"cell": 0}', **own | wrong)[0] == 403
    for body in ("", "[" * 999, "{}", '{"cell": "1"}', '{"cell": -1}', '{"cell": 0, "path": 1}'):
        assert ask(address, "/reroll", body, **own)[0] == 400
    assert ask(address, "/slide", '{"name": "", "value": NaN, "gesture": ""}', **own)[0] == 400
    assert ask(address, "/_plan", '{"text": ""}', **own)[0] == 400
    status, reason, _ = ask(address, "/reroll", '{"cell": 2}', **own)
    assert (status, json.loads(reason)) == (409, "The recipe no longer has that cell.")
    assert not preview.previewer.is_outdated()
    assert ask(address, "/reroll", '{"cell": 0}', **own)[0] == 200
    assert ask(address, "/keep", "{}", **own)[0] == 200 and "seed" in saved()


def test_a_ticket_gives_the_secret_once(served):
    _, address, secret = served
    headers = {"Origin": address.rstrip("/"), "Secret": secret.ticket}
    assert json.loads(ask(address, "/secret", "{}", **headers)[1]) == secret.text
    assert ask(address, "/secret", "{}", **headers)[0] == 403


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
