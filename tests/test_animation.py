import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import ganrecipe
from ganrecipe.engine.drawing import Drawing
from ganrecipe.loading.work import Work
from ganrecipe.recipe.animation import Keyframes
from tests.reference import difference

FILM = {
    "model": "pocket",
    "grid": [["volcano"]],
    "hacks": {0: [{"crop": [0.25, 0.25, 0.5, 0.25]}], 9: [{"translate": ["${{ t / 4 }}", 0]}]},
    "animation": {"frames": 4, "rate": 10, "loop": True},
}


@pytest.mark.parametrize(
    ("keys", "loops", "values"),
    [
        ({"keys": [0, 8], "ease": "linear"}, False, [0, 2, 4, 6, 8]),
        ({"keys": [0, 8]}, False, [0, 1.25, 4, 6.75, 8]),
        ({"keys": [0, 8]}, True, [0, 4, 8, 4, 0]),
        ({"keys": [0, 8, 0]}, True, [0, 4, 8, 4, 0]),
        ({"keys": {"0.25": 0, "0.75": 8}, "ease": "in"}, False, [0, 0, 2, 8, 8]),
        ({"keys": {"0.25": 0, "0.75": 8}, "ease": "out"}, True, [2, 0, 6, 8, 2]),
        ({"keys": {"0": 0, "1": 360}, "ease": "linear"}, True, [0, 90, 180, 270, 0]),
    ],
)
def test_keyframes(keys, loops, values):
    assert [Keyframes.read(keys).at(step / 4, loops) for step in range(5)] == pytest.approx(values)


def test_a_travelling_cell_loops_smoothly_on_the_sphere():
    stops = [{"seed": 1}, {"seed": 2}, {"class": "alp", "seed": 3}]
    cell = {"class": "valley", "through": stops}
    work = Work.open({"grid": [[cell]], "animation": {"frames": 90, "loop": True}})
    cells = [plan.cells[0] for _, plan in work.plans(range(90))]
    path = np.array([cell.z(128) for cell in cells])
    assert [(cell.seed, cell.latent) for cell in cells[::30]] == [(1, None), (2, None), (3, None)]
    assert dict(cells[45].classes) == pytest.approx({970: 0.5, 979: 0.5})
    lengths = np.linalg.norm(path, axis=1)
    assert lengths.min() == pytest.approx(lengths[::30].min())
    steps = path - np.roll(path, 1, axis=0)
    turns = np.linalg.norm(steps - np.roll(steps, 1, axis=0), axis=1)
    assert np.linalg.norm(steps, axis=1).min() > 0, "a frame is doubled"
    assert turns[:2].max() < 1.2 * turns[2:].max(), "it jerks at the join"


def test_noise_holds_still_unless_its_phase_moves():
    def keys(**noise):
        recipe = FILM | {"hacks": {4: [{"noise": {"amount": 1, **noise}}]}}
        return {plan.key for _, plan in Work.open(recipe).plans(range(4))}

    assert (len(keys()), len(keys(phase="${{ t }}"))) == (1, 4)


@pytest.mark.parametrize(
    "hack",
    [
        {"zoom": "${{ 1 + t / 50 }}"},
        {"translate": ["${{ t / 200 }}", 0]},
        {"warp": {"amount": 0.05, "phase": "${{ 0.99 + t / 50 }}"}},
    ],
)
def test_slow_moves_do_not_step(deep, hack):
    recipe = FILM | {"hacks": {0: FILM["hacks"][0], 4: [hack]}, "animation": {"frames": 6}}
    frames = np.array([ganrecipe.render(recipe, deep()[0], frame=n) for n in range(6)], float)
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert 0 < steps.max() < 1.5 * steps.min()


@pytest.mark.parametrize("size", ["256x128", "201x99"])
@pytest.mark.parametrize("kind", ["mp4", "gif", "webp"])
def test_videos(here, kind, size):
    changes = {"output.size": size}
    ganrecipe.save(FILM, f"f.{kind}", set=changes)
    if kind == "mp4":
        with av.open("f.mp4") as file:
            assert (file.duration, file.streams.video[0].pix_fmt) == (400_000, "yuv420p")
            frames = [f.to_ndarray(format="rgb24", src_colorspace="ITU709") for f in file.decode()]
    else:
        with Image.open(f"f.{kind}") as image:
            frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]
            assert (image.info["loop"], image.info["duration"]) == (0, 100)
    stills = np.array([ganrecipe.render(FILM, set=changes, frame=n) for n in range(4)], float)
    if kind == "mp4":  # phones need even sides, so the last row and column are repeated
        stills = np.pad(stills, [(0, 0), *((0, n % 2) for n in stills.shape[1:3]), (0, 0)], "edge")
    assert np.shape(frames) == stills.shape
    assert np.abs(frames - stills).mean() < 3
    assert [path.name for path in here.iterdir()] == [f"f.{kind}"]


def test_numbered_pictures_and_a_part(cli, write, here):
    write("f.yaml", FILM)
    assert cli("render", "f.yaml", "--set", "animation.format=png", "--frames", "1:3")[0] == 0
    assert sorted(path.name for path in (here / "out" / "f").iterdir()) == [
        "f-0001.png",
        "f-0002.png",
    ]
    expected = ganrecipe.render(FILM, frame=2)
    assert difference(Image.open("out/f/f-0002.png"), expected) <= 1
    assert difference(ganrecipe.render("out/f/f-0002.png"), expected) <= 1
    assert "f-2-4.mp4" in cli("render", "f.yaml", "--frames", "2:")[2]


@pytest.mark.parametrize("name", ["f.gif", "f.png"])
def test_an_interrupted_film_resumes(cli, write, here, monkeypatch, name):
    real, drawn = Drawing.draw, []

    def draw(self, blocks, *more):
        drawn.extend(blocks)
        if blocks and len(drawn) == 3:
            raise KeyboardInterrupt
        return real(self, blocks, *more)

    monkeypatch.setattr(Drawing, "draw", draw)
    assert cli("render", write("f.yaml", FILM), "-o", name)[0] == 1
    assert not (here / "f.gif").exists()
    assert cli("render", "f.yaml", "-o", name)[0] == 0
    assert len(drawn) == 3 + 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("hacks.1.upscale=${{ 1 + t }}", "differs in size"),
        ("truncation=${{ 0.5 + t }}", "in frame 3"),
    ],
)
def test_a_bad_frame_is_found_before_any_is_drawn(cli, write, here, change, words):
    for command in ("check", "render"):
        status, _, message = cli(command, write("f.yaml", FILM), "--set", change)
        assert (status, words in message) == (2, True)
    assert not (here / "out").exists()


def test_a_gif_keeps_colours_that_change(here):
    stops = [{"through": ["balloon", "schooner", "beacon", "frog", "volcano", "alp"]}]
    recipe = {"model": "pocket", "grid": [stops], "animation": {"frames": 6}}
    recipe["hacks"] = {1: [{"upscale": 0.25}]}
    ganrecipe.save(recipe, "f.gif")
    with Image.open("f.gif") as image:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]
    stills = np.array([ganrecipe.render(recipe, frame=n) for n in range(6)], float)
    assert np.abs(frames - stills).mean() < 2.5


@pytest.mark.parametrize("change", ["grid.0.0.through=[alp, frog]", "grid.0.0={through: [alp, 1]}"])
def test_a_cell_that_is_set_to_travel_moves(change):
    plans = Work.open(FILM, changes=[change]).plans()
    assert len({plan.cells for _, plan in plans}) == 3  # it comes back the way it went
