"""What the page's controls do to a recipe's text, and when that reaches the file."""

import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ganrecipe.errors import UsageError
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.recipe.editing import values_of
from ganrecipe.watch.controls.panel import panel
from ganrecipe.watch.controls.written import WrittenRecipe
from ganrecipe.watch.details import Details
from ganrecipe.watch.recipe_file import RecipeFile
from ganrecipe.workflows.variation import Breeder
from tests.helpers.watching import RECIPE, TWO_FRAMES, pixels, save, saved, watch

__all__ = ["watch"]  # a fixture

MULTIPLY = "multiply 1.0.multiply"
VARIABLES = "vars: {gain: 1, n: 2, name: alp}\nseed: ${{ n }}\n" + RECIPE.replace(
    "1.5", "${{ gain }}"
)


def controls(preview):
    found = preview.details["controls"]
    return {
        each["label"]: each
        for group in (found["variables"], *(chain["controls"] for chain in found["chains"]))
        for each in group
    }


def test_a_change_is_drawn_at_once_and_written_only_when_it_is_kept(watch):
    preview, expected = watch(), RECIPE.replace("1.5", "3")
    for value in (2, 3):
        preview.do("slide", MULTIPLY, value, "a drag")
    save(expected, "expected.yaml")
    assert preview.is_faithful(recipe="expected.yaml")
    assert saved() == RECIPE and preview.versions == [1]
    assert preview.do("undo") == RECIPE and preview.do("redo") == expected
    preview.do("keep")
    assert saved() == expected and preview.versions == [1, 2]
    assert preview.do("undo") == saved() == RECIPE and preview.is_faithful()
    assert preview.do("redo") == saved() == expected
    assert preview.do("restore", 1) == RECIPE and preview.do("discard") == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1"])
def test_keep_leaves_every_other_byte_and_the_link_alone(watch, encoding):
    text = ("# café\n" + RECIPE).replace("\n", "\r\n")
    preview = watch(text.encode(encoding))
    Path("art.yaml").rename("real.yaml")
    Path("art.yaml").symlink_to("real.yaml")
    preview.do("slide", MULTIPLY, 2, "")
    preview.do("keep")
    assert Path("real.yaml").read_bytes() == text.replace("1.5", "2").encode(encoding)
    assert sorted(path.name for path in Path().iterdir()) == ["art.yaml", "real.yaml"]


def test_an_editors_save_is_never_written_over(watch):
    preview = watch()
    preview.do("slide", MULTIPLY, 2, "")
    save("seed: 3\n" + RECIPE)
    with pytest.raises(UsageError, match="saved just now"):
        preview.actions.keep()
    preview.catch_up()
    preview.do("keep")
    assert saved() == "seed: 3\n" + RECIPE.replace("1.5", "2")
    preview.save(saved().replace("3", "4"))
    preview.do("undo")
    assert saved() == "seed: 4\n" + RECIPE
    preview.do("redo")
    preview.save(saved().replace("2", "7"))
    with pytest.raises(UsageError, match="edited since"):
        preview.actions.undo()
    preview.do("slide", MULTIPLY, 8, "")
    preview.save(RECIPE)
    assert preview.state.draft.text == RECIPE and "same lines" in preview.state.draft.notice


def test_a_change_that_breaks_the_recipe_can_be_taken_back_but_not_kept(watch):
    preview = watch(RECIPE + "    - noise: 0.1\n")
    preview.do("slide", "multiply noise 1.1.noise", -1, "")
    assert preview.state.problems and controls(preview)["noise"]["value"] == -1
    with pytest.raises(UsageError):
        preview.actions.keep()
    assert preview.do("undo") == saved() and preview.is_faithful()


def test_variables_get_steps_that_suit_their_use(watch):
    preview = watch(VARIABLES)
    found = controls(preview)
    assert (found["gain"]["step"], found["n"]["step"]) == (0.01, 1)
    assert (found["name"]["kind"], found["multiply"]["kind"]) == ("text", "computed")
    assert preview.do("slide", "vars.gain", 1.25, "") == VARIABLES.replace("n: 1", "n: 1.25")


def test_every_hacks_main_value_has_a_control(here):
    def control(name, kind):
        value = kind.model_json_schema()["properties"][kind.main].get("default", 1)
        text = f"hacks: {{1: [{name if kind.main not in kind.required() else {name: value}}]}}"
        [chain] = panel(WrittenRecipe(RecipeFile(Path("art.yaml")), text), 2, None)["chains"]
        return chain["controls"][0]

    found = [control(name, kind) for name, kind in all_hacks().items() if kind.main]
    assert len(found) > 20 and {each["kind"] for each in found} == {"number", "choice"}
    assert all(each.get("least", 0) < each.get("most", 1) for each in found)


@pytest.mark.parametrize(
    "step, label, expected",
    [
        ("mirror", "mirror 2", "mirror: [2, 3]"),
        ("fuse: {wander: 0.1}", "fuse", "fuse: {wander: 0.1, overlap: 3}"),
        ("fuse: {wander: 0.1}", "fuse wander", "fuse: {wander: 3}"),
        ("add: {keys: [0, 1], ease: linear}", "add key 2", "add: {keys: [0, 3], ease: linear}"),
    ],
)
def test_defaults_parameters_and_keyframes_have_sliders(watch, step, label, expected):
    preview = watch(f"grid: [[alp]]\nhacks:\n  1:\n  - {step}\n")
    preview.actions.slide(controls(preview)[label]["name"], 3, "")
    assert preview.state.draft.text.endswith(f"  - {expected}\n")


def test_a_chain_moves_past_another_and_is_switched_off(watch):
    preview = watch()
    assert preview.do("move", "multiply 1", 1, "") == RECIPE.replace("5:", "1..1:")
    assert preview.do("move", "multiply 1", 0, "") == RECIPE.replace("5:", "0:")
    preview.do("discard")
    assert preview.do("switch", "multiply 1", False) == RECIPE.replace("- m", "#~ - m")
    preview.do("keep")
    assert preview.is_faithful() and not preview.details["controls"]["chains"][1]["isOn"]
    assert preview.do("switch", "multiply 1", True) == RECIPE


def test_a_bases_values_are_overridden_and_its_file_is_left_alone(watch):
    Path("base").mkdir()
    Image.radial_gradient("L").save("base/mask.png")
    save(base := VARIABLES + "  6: [ablate: {mask: mask.png}]\n", "base/b.yaml")
    preview = watch("extends: base/b.yaml  # mine\n")
    preview.actions.slide("vars.gain", 2, "")
    preview.actions.move("ablate 1", 7, "")
    preview.actions.switch("pack 1", False)
    preview.do("keep")
    assert saved() == (
        "extends: base/b.yaml  # mine\nvars: {gain: 2}\nhacks:\n"
        "  7: [{ablate: {mask: base/mask.png}}]\n  6: []\n  1: #~ [pack]\n"
    )
    assert Path("base/b.yaml").read_text() == base and preview.is_faithful()


def test_what_set_decides_is_refused(watch):
    preview = watch(VARIABLES, changes=("gain=3",))
    with pytest.raises(UsageError, match="--set or"):
        preview.actions.slide("vars.gain", 2, "")
    assert "n: 5" in preview.do("slide", "vars.n", 5, "")


@pytest.mark.parametrize(
    "grid",
    [
        "[[alp, valley]]",
        "[[{class: alp, seed: 3..4}]]",
        "[{band: [0, 0.5], cells: [alp, \"${{ 'hay' }}\"]}]",
        "[[alp, \"${{ choice(['alp', 'hay', 'barn', 'cliff']) }}\"]]",
        "[[alp, {through: [{class: alp, seed: 1}, hay], at: 0.5}]]",
        "{columns: 2, cell: {class: {alp: '${{ col + random() }}', hay: 1}}}",
    ],
)
def test_a_locked_cell_stays_as_it_is(watch, grid):
    preview = watch(f"grid: {grid}\n")
    before = pixels(preview.latest.preview)
    preview.do("lock", 1)
    assert (pixels(preview.latest.preview) == before).all()
    preview.do("reroll", 0)
    same = abs(pixels(preview.latest.preview) - before) <= 1
    assert same[:, 128:].all() and not same[:, :128].all()
    preview.do("reroll_all", [1])
    same = abs(pixels(preview.latest.preview) - before) <= 1
    assert same[:, 128:].all() or "random()" in grid  # chance follows the recipe's seed


def test_every_listed_class_can_be_given_to_a_cell(watch):
    preview = watch()
    classes = Details(preview.state).classes()
    known = preview.latest.version.first.model.architecture.known_classes
    assert sorted(known.find(name) for name, _ in classes) == list(range(1000))
    assert preview.do("reclass", 1, "stone wall", "") == RECIPE.replace("valley", "stone wall")


def test_a_child_keeps_comments_expressions_and_locked_cells(watch):
    preview = watch(VARIABLES + "    - noise: 0.2  # grain\n")
    preview.do("breed", [0])
    brood = preview.state.view.brood
    assert len({pixels(each).tobytes() for each in brood.previews}) == 8
    text = preview.do("adopt", 5)
    assert "# grain" in text and "${{ gain }}" in text and values_of(text)["grid"][0][0] == "alp"
    preview.do("keep")
    assert (
        preview.is_faithful()
        and (pixels(brood.previews[5]) == pixels(preview.latest.preview)).all()
    )
    with pytest.raises(UsageError, match="Breed again"):
        preview.actions.adopt(1)


def test_a_crossed_cell_keeps_the_band_of_its_place(watch):
    breeder = Breeder(watch().latest.version.first.model.architecture, 0.3, 0)
    sky, ground = (
        {"class": "alp", "band": [0, 0.4]},
        {"class": "hay", "band": [0.5, 1], "height": 2},
    )
    for cell in (breeder.cell(sky, ground) for _ in range(10)):
        assert cell["band"] == [0, 0.4] and "height" not in cell


def saved_by(preview):
    before = set(threading.enumerate())
    preview.actions.save()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    return preview.state.saving["message"]


def test_save_writes_what_render_would(watch, cli):
    preview = watch()
    assert saved_by(preview) == f"Saved {Path('out/art.png')}"
    assert "up to date" in cli("render", "art.yaml", "--model", preview.model)[2]
    preview.do("slide", MULTIPLY, 2.75, "")
    name = saved_by(preview).removeprefix("Saved ")
    assert name != "out/art.png" and "2.75" in cli("extract", name)[1]
    assert abs(np.asarray(Image.open(name)) - pixels(preview.latest.preview)).max() <= 1
    Path(name).write_bytes(b"retouched")
    assert "Not saved" in saved_by(preview) and Path(name).read_bytes() == b"retouched"


def test_save_names_the_first_of_a_series_as_render_does(watch):
    preview = watch("series: {seed: 4..6}\ngrid: [[alp]]\noutput: {panels: 2}\n")
    assert saved_by(preview).endswith("art-4-1-of-2.png and 1 more")


def test_a_save_can_be_stopped(watch):
    preview = watch(TWO_FRAMES)
    with preview.previewer.saver.waiting():
        preview.actions.save()
        preview.actions.stop_saving()
    while preview.previewer.saver.is_busy:
        preview.state.wait(preview.state.revision, 0.01)
    assert "Stopped" in preview.state.saving["message"] and not Path("out/art.mp4").exists()
