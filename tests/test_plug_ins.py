"""Hacks and model families from other packages."""

import importlib
import math
import random
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from pydantic import ConfigDict, Field
from safetensors.torch import save_file

import ganrecipe
from ganrecipe import plugin_files
from ganrecipe.hacks.registry import HACKS
from ganrecipe.identity import plug_in_hash
from ganrecipe.models.registry import FAMILIES
from tests import reference
from tests.helpers.examples import EXAMPLES, ROOT, load_plan
from tests.helpers.fake_gpu import fake_gpu
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference

FAMILY = ROOT / "tests" / "helpers" / "tiny_family.py"
RECIPE = "model: vista-128\ngrid: [[alp]]\nhacks: {4: [louder]}\n"
HACK = """\
import ganrecipe

@ganrecipe.register
class Louder(ganrecipe.Filter):
    def apply(self, z, at):
        from helper import GAIN
        return z * GAIN
"""


@pytest.fixture(autouse=True)
def own_registries(monkeypatch, here):
    monkeypatch.syspath_prepend(here)
    for registry in (HACKS, FAMILIES):
        monkeypatch.setattr(registry, "loaded", dict(registry.loaded))
    monkeypatch.setattr(plugin_files, "loaded", {})
    yield
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)


@pytest.fixture
def hues(install):
    install("families", mine=FAMILY.read_text())
    torch.manual_seed(0)
    tensors = {"hues.pattern": 0.2 * torch.randn(4, 4, 3), "hues.mix": 0.5 * torch.randn(3, 3)}
    save_file(tensors, "hues.safetensors")
    return tensors


def test_a_family_comes_from_an_entry_point(hues, run, write):
    write("r.yaml", "model: hues.safetensors\ngrid: [[red, {through: [green, blue], at: 0.5}]]")
    assert run("render", "r.yaml")[0] == 0
    pattern = F.interpolate(hues["hues.pattern"].movedim(2, 0)[None], 32, mode="bilinear")
    plain = F.conv2d(pattern, hues["hues.mix"][..., None, None])
    tints = torch.tensor([[0.5, 0, 0], [0, 0.25, 0.25]])[..., None, None]
    expected = torch.cat(list(plain + tints), dim=2)[None]
    assert difference(Image.open("out/r.png"), reference.pixels(expected)) <= 1


def test_a_new_family_has_every_hack_command_and_message(hues, cli, write):
    importlib.import_module("mine")
    recipe = {"model": "hues.safetensors", "grid": [["red", "blue"]]}
    plain = ganrecipe.render(recipe)
    for name, examples in EXAMPLES.items():
        example = {"hue": "green"} if name == "condition" else examples[0]
        bent = ganrecipe.render(recipe | {"hacks": {-1: [{name: example}]}})
        assert bent != plain or name in ("blend", "blur", "shuffle"), name  # on so small a map
    write("r.yaml", recipe | {"hacks": {-1: ["fuse"]}, "output": {"size": [200, 100]}})
    assert "tint" in cli("plan", "r.yaml")[1]
    assert '"hue"' in cli("schema")[1]
    for command in ("render", "sweep", "verify --update", "render --set grid.0.0.truncation=1"):
        assert cli(*command.split(), "r.yaml")[0] == 0
    assert np.array_equal(ganrecipe.render("out/r.png"), Image.open("out/r.png"))
    assert "Did you mean 'green'" in cli("check", "r.yaml", "--set", "grid.0.0=gren")[2]


def test_a_changed_helper_module_is_noticed_everywhere(install, run, write):
    install("hacks", mine=HACK, helper="GAIN = 1.2")
    write("r.yaml", RECIPE)
    assert run("render", "r.yaml")[0] == run("verify", "r.yaml", "--update")[0] == 0
    assert "up to date" in run("render", "r.yaml")[1]
    write("helper.py", "GAIN = 1.5")
    assert "another version of the plug-in louder" in run("extract", "out/r.png")[1]
    assert "the plug-in louder changed" in run("verify", "r.yaml")[1]
    assert "up to date" not in run("render", "r.yaml")[1]


def test_a_plug_ins_hash_leaves_out_line_endings_and_libraries(install, here):
    hashes = set()
    for ending in ("\n", "\r\n"):
        (here / "mine.py").write_bytes(f"import torch{ending}class A: ...{ending}".encode())
        sys.modules.pop("mine", None)
        hashes.add(plug_in_hash(importlib.import_module("mine").A))
    assert len(hashes) == 1


def test_parameters_that_print_alike_have_different_keys():
    @ganrecipe.register
    class Table(ganrecipe.Filter):
        model_config = ConfigDict(arbitrary_types_allowed=True)
        hidden: float = Field(0, repr=False)
        values: np.ndarray | None = None

    def key(**given):
        plan = load_plan({"grid": [["alp"]], "hacks": {1: ["table"]}})
        stage = plan.steps[3].stage
        return type(stage)(stage.source, Table(**given), stage.site, stage.margin).key

    changed = np.zeros(5000)
    changed[2500] = 1
    keys = [key(), key(hidden=1), key(values=np.zeros(5000)), key(values=changed)]
    assert len(set(keys)) == 4 and key(hidden=1) == keys[1]


def test_capitals_in_a_name_stay_together_and_the_long_spelling_draws_the_same():
    @ganrecipe.register
    class RGBShift(ganrecipe.Filter):
        def apply(self, z, at):
            return z + at.gaussian()

    plans = [
        load_plan({"grid": [["alp"]], "hacks": {1: [n]}}) for n in ("rgb_shift", "r_g_b_shift")
    ]
    assert (RGBShift.name(), plans[0].key) == ("rgb_shift", plans[1].key)


@pytest.mark.parametrize(
    ("base", "method"),
    [("Filter", "apply(self, z, at)"), ("Filter", "reach(self)"), ("Move", "source(self, *given)")],
)
def test_a_crash_in_a_hack_names_its_file_and_line(cli, write, here, base, method):
    code = f"import ganrecipe\n@ganrecipe.register\nclass Louder(ganrecipe.{base}):\n"
    write("mine.py", f"{code}  def {method}:\n    return 1 / 0\n")
    importlib.invalidate_caches()
    importlib.import_module("mine")
    status, _, message = cli("render", write("r.yaml", RECIPE))
    assert (status, f"{here / 'mine.py'}:5: ZeroDivisionError" in message) == (1, True), message


def test_a_file_of_hacks_serves_every_command_and_can_be_run_again(cli, write, here):
    write("r.yaml", RECIPE), write("code/random.py", HACK), write("code/helper.py", "GAIN = 2")
    assert "--hacks" in cli("check", "r.yaml")[2]
    for command in (
        ["check", "r.yaml"],
        ["plan", "r.yaml"],
        ["hacks", "louder"],
        ["render", "r.yaml"],
    ):
        assert cli(*command, "--hacks", "code/random.py")[0] == 0
    assert "up to date" in cli("render", "r.yaml", "--hacks", "code/random.py")[2]
    write("code/helper.py", "GAIN = 3")
    assert cli("render", "r.yaml", "--hacks", "code/random.py")[0] == 0
    thrice = ganrecipe.render("r.yaml", set={"hacks.4": [{"multiply": 3}]})
    assert difference(Image.open("out/r.png"), thrice) <= 1
    assert plugin_files.loaded[here / "code/random.py"] == set(here.glob("code/*.py"))


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("x = (", "mine.py:1"),
        ("\nimport nothing_like_it", "mine.py:2"),
        ("raise SystemExit", "mine.py:1"),
        ("x = 1", "defines no hack"),
    ],
)
def test_a_bad_file_of_hacks_is_explained(cli, write, code, advice):
    status, _, message = cli("check", write("r.yaml", RECIPE), "--hacks", write("mine.py", code))
    assert status == 2
    assert advice in message


@pytest.mark.filterwarnings("error")
def test_a_move_gets_tensors_and_may_use_numpy_on_them(write):
    @ganrecipe.register
    class WithTorch(ganrecipe.Move):
        def source(self, x, y, frame, seed):
            return x + 0.1 * torch.sin(9 * y), torch.where(x > 0.5, y, 1 - y)

    @ganrecipe.register
    class WithNumpy(ganrecipe.Move):
        def source(self, x, y, frame, seed):
            return x + np.full(y.shape, 0.1) * np.sin(9 * y), np.where(x > 0.5, y, 1 - y)

    write("r.yaml", RECIPE)
    pictures = (
        ganrecipe.render("r.yaml", set={"hacks.4": [n]}) for n in ("with_torch", "with_numpy")
    )
    assert difference(*pictures) <= 1


def test_a_hack_can_have_the_whole_map(write):
    sizes = []

    @ganrecipe.register
    class Louder(ganrecipe.Filter):
        def reach(self):
            return math.inf

        def apply(self, z, at):
            sizes.append(tuple(z.shape))
            return z.flip(3)

    recipe = {"model": "vista-128", "grid": [["alp", "hay"]], "hacks": {7: ["louder"]}}
    picture, region = draw_in_pieces(recipe, None, random.Random(1))
    flipped = np.asarray(ganrecipe.render(recipe, set={"hacks.7": [{"flip": "x"}]}))
    assert difference(picture[region], flipped[region]) <= 1
    assert set(sizes) == {(1, 48, 64, 64)}
    with fake_gpu():
        ganrecipe.render(recipe)
    with pytest.raises(ganrecipe.RecipeError, match="earlier layer"):
        ganrecipe.render(recipe, set={"hacks.1.tile": 40})


@pytest.mark.parametrize(
    ("kind", "method", "advice"),
    [
        (ganrecipe.Move, {"source": lambda self, x, y, *_: ((x - 9).sqrt(), y)}, "gave NaN"),
        (ganrecipe.Move, {"source": lambda self, x, y, *_: x}, "return x, y"),
        (ganrecipe.Filter, {"apply": lambda self, z, at: None}, "has to return a tensor"),
    ],
)
def test_a_wrong_result_is_explained(write, kind, method, advice):
    ganrecipe.register(type("Louder", (kind,), method | {"__module__": __name__}))
    with pytest.raises(ganrecipe.GanrecipeError, match=advice):
        ganrecipe.render(write("r.yaml", RECIPE))
