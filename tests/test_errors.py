"""What `check` says about bad recipes."""

import subprocess
import sys

import pytest

from ganrecipe import RecipeError
from ganrecipe.plan.load import load_plan

GRID = "grid: [[valley, alp]]\n"


def hack(text):
    return f"{GRID}hacks:\n  1:\n    - {text}\n"


def output(text):
    return f"{GRID}output: {{{text}}}\n"


# The recipe, where its one problem is, and words from the message or remedy.
BAD = [
    ("", "1:1", "empty"),
    ("# only a comment\n", "1:1", "empty"),
    ("- valley\n", "1:1", "Expected keys"),
    ("seed: 1\n", "1:1", "'grid' is missing"),
    ("gird: [[valley]]\n", "1:1", "Did you mean 'grid'?"),
    ("grid: [valley, alp]\n", "1:1", "list of rows"),
    ("grid: [[]]\n", "1:1", "one or more cells"),
    (
        "grid:\n  - [alp, alp]\n  - [alp]\n  - [alp, alp]\n",
        "3:5",
        "has 1 cell, where another has 2",
    ),
    ("grid: [[vally]]\n", "1:9", "979  valley"),
    ("grid: [[crane]]\n", "1:9", "fits several classes"),
    ("grid: [[cat]]\n", "1:9", "tabby"),
    ("grid: [[1000]]\n", "1:9", "0 to 999"),
    ("grid: [[true]]\n", "1:9", "not a class"),
    ("grid: [[{seed: 1}]]\n", "1:9", "no class"),
    ("grid: [[{class: alp, sed: 1}]]\n", "1:22", "Did you mean 'seed'?"),
    ("grid: [[{class: {alp: 1, 970: 2}}]]\n", "1:26", "has already"),
    ("grid: [[{class: {alp: .nan}}]]\n", "1:23", "finite"),
    ("grid: [[\u201calp\u201d]]\n", "1:9", "curly quotes"),
    (GRID + "seed: 1\nseed: 2\n", "3:1", "line 2 too"),
    (GRID + "seed: -1\n", "2:7", "at least 0"),
    (GRID + "seed: true\n", "2:7", "whole number"),
    (GRID + "truncation: 0\n", "2:13", "more than 0"),
    (GRID + "truncation: 1.5\n", "2:13", "at most 1"),
    (GRID + "truncation: 0,5\n", "2:13", "decimal point"),
    (GRID + "version: 2\n", "2:10", "Upgrade"),
    (GRID + "model: biggan-deep-521\n", "2:8", "Did you mean 'biggan-deep-512'?"),
    (GRID + "model: gone/model.bin\n", "2:8", "no file"),
    (GRID + "model: //host/share/model.bin\n", "2:8", "another machine"),
    (GRID + "attention: globl\n", "2:12", "Did you mean 'global'?"),
    (GRID + "attention: {window: 0}\n", "2:21", "at least 0.25"),
    (hack("upscale: 20") + "attention: global\n", "5:12", "at most 256 cells"),
    (GRID + "hacks: [pack]\n", "2:1", "need a layer"),
    (GRID + "hacks:\n  early: [pack]\n", "3:3", "not a layer"),
    (GRID + "hacks:\n  15: [pack]\n", "3:3", "from -1 to 14"),
    (GRID + "model: biggan-deep-128\nhacks:\n  11: [pack]\n", "4:3", "from -1 to 10"),
    (GRID + "hacks:\n  1: [pack]\n  '1': [pack]\n", "4:3", "Duplicate key"),
    (GRID + "hacks:\n  1: [pack]\n  3: [pack_mixed]\n", "4:7", "packed already"),
    (GRID + "hacks:\n  1: pack\n", "3:6", "dash"),
    (GRID + "hacks:\n\t1: [pack]\n", "3:1", "tab"),
    (hack("pakc"), "4:7", "Did you mean 'pack'?"),
    (hack("noise"), "4:7", "'amount' is missing"),
    (hack("noise:0.5"), "4:7", "space after the colon"),
    (hack("noise: .nan"), "4:14", "finite"),
    (hack("noise: 1e999"), "4:14", "finite"),
    (hack("noise: {amont: 1}"), "4:15", "Did you mean 'amount'?"),
    (hack("noise: {amount: 0,5}"), "4:25", "decimal comma"),
    (hack("noise:\n      amount: 1"), "4:7", "exactly one hack"),
    (hack("tile: 1.5"), "4:13", "whole number"),
    (hack("tile: [2, 0]"), "4:17", "at least 1"),
    (hack("upscale: [1,5, 2]"), "4:7", "1.5, not 1,5"),
    (hack("upscale: {by: 2, mode: cubic}"), "4:30", "Did you mean 'bicubic'?"),
    (hack("tile: 4000"), "4:13", "makes the canvas"),
    (hack("pack_mixed: {cell: 2}"), "4:26", "from 0 to 1"),
    (hack("condition: {cell: 0, class: alp}"), "4:7", "either"),
    (hack("condition"), "4:7", "either"),
    (output("size: big"), "2:16", "not a size"),
    (output("size: [0, 10]"), "2:10", "not a size"),
    (output("size: 300000x10"), "2:16", "250,000"),
    (output("size: 100x100, fit: exact"), "2:16", "1024×512"),
    (output("size: 2000x100, fit: crop"), "2:16", "too small"),
    (output("size: 20000x100, format: webp"), "2:35", "16383"),
    (output("format: jpeg, bits: 16"), "2:30", "png or tiff"),
    (output("grow_at: 30"), "2:19", "no layer 30"),
    ("grid: [[alp]\nseed: 1\n", "1:7", "Close the bracket"),
    ("grid: [[${{ x }}]]\n", "1:10", "in quotes"),
    (GRID + "---\n" + GRID, "3:1", "second document"),
    ("grid: !!python/object/apply:os.getcwd []\n", "1:7", "!tags"),
    ("grid: &a [*a]\n", "1:7", "contains itself"),
    ("grid: " + "[" * 600, "1:38", "nested"),
    ("grid: [[a\x00]]\n", "1:1", "not plain text"),
    ("grid: [[" + "alp, " * 5000 + "]]\n", "1:1", "more than 4096 cells"),
]


def problems(folder, text):
    (folder / "r.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(RecipeError) as error:
        load_plan(folder / "r.yaml")
    return error.value.problems


@pytest.mark.parametrize(("text", "where", "words"), BAD, ids=[words for *_, words in BAD])
def test_a_problem_has_a_place_and_a_remedy(tmp_path, text, where, words):
    [problem] = problems(tmp_path, text)
    assert str(problem).startswith(f"{tmp_path / 'r.yaml'}:{where}: ")
    assert words in f"{problem.message} {problem.remedy}"
    assert problem.remedy


def test_all_problems_are_reported_together(cli, here):
    (here / "r.yaml").write_text(
        "sed: 1\n"
        "grid:\n"
        "  - [vally, alp]\n"
        "  - [alp]\n"
        "hacks:\n"
        "  1: [pack, {noise: .nan}, pack]\n"
        "  2: [{condition: {cell: 9}}]\n"
        "  40: [{tile: 2}]\n"
        "  2: []\n"
    )
    status, out, err = cli("check", "r.yaml")
    places = [line.split(": ")[0] for line in err.splitlines() if line.startswith("r.yaml")]
    assert (status, out) == (2, "")
    expected = ["1:1", "3:6", "4:5", "6:21", "6:28", "7:26", "8:3", "9:3"]
    assert places == [f"r.yaml:{at}" for at in expected]
    assert "      - [vally, alp]\n         ^\n" in err


def test_an_alias_bomb_is_refused(tmp_path):
    levels = [f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12)]
    [problem] = problems(tmp_path, "\n".join(["a0: &a0 1", *levels]))
    assert "100,000 values" in problem.message


def test_a_mapping_is_blamed_by_its_path():
    with pytest.raises(RecipeError, match=r"recipe hacks\.1\.0\.noise\.amount: .* cannot be -1"):
        load_plan({"grid": [["alp"]], "hacks": {1: [{"noise": {"amount": -1}}]}})


def test_check_needs_neither_torch_nor_weights(here):
    (here / "r.yaml").write_text(hack("pack_mixed"))
    run = [sys.executable, "-X", "importtime", "-m", "ganrecipe", "check", "r.yaml"]
    result = subprocess.run(run, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "r.yaml: ok" in imported
    assert not imported & {"torch", "scipy", "requests", "pyvips", "pytorch_pretrained_biggan"}
