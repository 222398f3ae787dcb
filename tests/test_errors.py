"""What `check` says about bad recipes."""

import os
import random
import re
import subprocess
import sys
from collections import Counter

import pytest

from ganrecipe import RecipeError
from ganrecipe.plan.plan import Plan
from tests.helpers.examples import SHIPPED, load_plan

FUZZ_ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1500))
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
    ("grid: [[alp, tench, Tinca tinca]]\n", "1:14", "one class's label"),
    ("grid: [[{through: [n01440764 tench, Tinca tinca]}]]\n", "1:20", "its commas"),
    ("grid: [[pick.png]]\n", "1:9", "no file"),
    (GRID + "gallery: 3\n", "2:1", "Choose from"),
    ("seed 0\n\n# a note\n" + GRID, "1:1", "followed by a colon"),
    (GRID + "seed 0\nwrap: x\n", "2:1", "a colon and a space"),
    (GRID + "output:\n  size A4\n  dpi: 3\n", "3:3", "colon"),
    ('model: "pocket\n' + GRID + "seed: 1\n", "1:8", "Close the quote"),
    ('model: "pocket\n' + GRID + 'wrap: "x"\n', "1:8", "the quote that opens"),
    (hack("condition: {cell: 0, maks: a.png}"), "4:28", "Did you mean 'mask'?"),
    ("grid: [[cat]]\n", "1:9", "tabby"),
    ("grid: [[1000]]\n", "1:9", "0 to 999"),
    ("grid: [[true]]\n", "1:9", "not a class"),
    ("grid: [[{seed: 1}]]\n", "1:9", "no class"),
    ("grid: [[{class: alp, sed: 1}]]\n", "1:22", "Did you mean 'seed'?"),
    ("grid: [[{class: {alp: 1, 970: 2}}]]\n", "1:26", "has already"),
    ("grid: [[{class: {alp: .nan}}]]\n", "1:23", "finite"),
    ("grid: [[\u201calp\u201d]]\n", "1:9", "curly quotes"),
    ("grid: [[{alp: 0.5}]]\n", "1:10", "goes under `class`"),
    (GRID + "size: A4\n", "2:1", "output.size"),
    (GRID + "animaton: {frames: 2}\n", "2:1", "Did you mean 'animation'?"),
    (GRID + "hacks:\n  4:\n    noise: 0.2\n", "3:3", "with a dash"),
    (hack("condition: volcano"), "4:18", "{class: lakeside"),
    (hack("invert: {mask: {rectangle: [100, 100, 50, 50]}}"), "4:16", "not pixels"),
    (output("format: gif"), "2:18", "under `animation`"),
    (GRID + "seed: 1\nseed: 2\n", "3:1", "line 2 too"),
    (GRID + "seed: -1\n", "2:7", "at least 0"),
    (GRID + "seed: true\n", "2:7", "whole number"),
    (GRID + "truncation: 0\n", "2:13", "more than 0"),
    (GRID + "truncation: 1.5\n", "2:13", "at most 1"),
    (GRID + "truncation: 0,5\n", "2:13", "decimal comma"),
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
    (hack("upscale: [1,5, 2]"), "4:18", "one number or two"),
    (GRID + "vars: {w: 0,25}\n", "2:13", "decimal comma"),
    (GRID + "model: \u201cpocket\u201d\n", "2:8", "curly quotes"),
    (hack("rotate: \u22125"), "4:15", "minus sign"),
    (hack('invert: {mask: ".\\mask.png"}'), "4:24", "is an escape"),
    (GRID + "seed: ${{ 1e999 }}\n", "2:7", "too large"),
    (GRID + f"vars: {{a: [&s {'x' * 9000}{', *s' * 999}]}}\n", "2:12", "100,000 values"),
    (hack("upscale: {by: 2, mode: cubic}"), "4:30", "Did you mean 'bicubic'?"),
    (hack("tile: 4000"), "4:13", "makes the canvas"),
    (hack("pack_mixed: {cell: 2}"), "4:26", "from 0 to 1"),
    (hack("condition: {cell: 0, class: alp}"), "4:7", "either"),
    (hack("condition"), "4:7", "either"),
    (GRID + "hacks:\n  3..20: [flip]\n", "3:3", "no layer 20"),
    (GRID + "hacks:\n  5..3: [flip]\n", "3:3", "not a layer"),
    (hack("ablate: {channels: [2048]}"), "4:16", "from 0 to 2047"),
    (hack("ablate: {channels: 1}"), "4:26", "which channels"),
    (hack("ablate: {cells: 0..2}"), "4:23", "no cell 2"),
    (hack("ablate: {mask: gone.png}"), "4:22", "no file 'gone.png'"),
    (hack("ablate: {mask: r.yaml}"), "4:22", "not an image"),
    (hack("ablate: {mask: {feather: 1}}"), "4:16", "exactly one shape"),
    (hack("ablate: {mask: {ellipse: [0, 0, 1]}}"), "4:23", "four numbers"),
    (hack("tile: {by: 2, mask: a.png}"), "4:21", "Unknown key 'mask'"),
    (hack("crop: [0, 0, 2, 1]"), "4:7", "1×1 cells"),
    (output("size: 500x500") + "wrap: x\n", "2:16", "1000x500"),
    (output("region: [1000, 0, 50, 50]"), "2:10", "outside"),
    (GRID + "seed: ${{ sed }}\nvars: {seed: 1}\n", "2:7", "Did you mean 'seed'?"),
    (GRID + "seed: ${{ a }}\nvars:\n  a: ${{ b }}\n  b: ${{ a }}\n", "5:6", "a -> b -> a"),
    (GRID + "seed: ${{ 9**9**9**9 }}\n", "2:7", "too large"),
    (GRID + "seed: ${{ 'a' * 10**9 }}\n", "2:7", "works on numbers"),
    (GRID + "seed: ${{ '%999999999d' % 1 }}\n", "2:7", "works on numbers"),
    (GRID + "seed: ${{ range(10**9) }}\n", "2:7", "at most 4096"),
    (GRID + "seed: ${{ t.__class__ }}\n", "2:7", "not allowed"),
    (GRID + "seed: ${{ t['__class__'] }}\n", "2:7", "no item"),
    (GRID + "seed: ${{ 'a'.center(10**9) }}\n", "2:7", "Methods"),
    (GRID + "seed: ${{ [1, 2] | shuffle }}\n", "2:7", "no function 'shuffle'"),
    (GRID + "seed: ${{ 1 / 0 }}\n", "2:7", "division by zero"),
    (GRID + "seed: ${{ 1 if t }}\n", "2:7", "needs an `else`"),
    (GRID + "seed: ${{ 1 + }}\n", "2:7", "cannot be read"),
    (GRID + "seed: ${{ 1\n", "2:7", "not closed"),
    (GRID + "seed: {{ 1 }}\n", "2:8", "with the $"),
    (GRID + "seed: ${{ row }}\n", "2:7", "generated grid"),
    (GRID + "seed: ${{ 0 - 1 }}\n", "2:7", "at least 0"),
    (GRID + "vars: {t: 1}\n", "2:8", "cannot be a variable"),
    (GRID + "extends: r.yaml\n", "2:10", "circle"),
    (GRID + "extends: gone.yaml\n", "2:10", "no file"),
    ("grid: {rows: 100, columns: 100, cell: alp}\n", "1:1", "more than 4096"),
    ("grid: {rows: 3, columns: 3, cell: alpp}\n", "1:35", "970  alp"),
    (GRID + "truncation: {keys: [a, b]}\n", "2:14", "not keyframes"),
    (GRID + "animation: {loop: true}\n", "2:1", "needs one length"),
    (GRID + "animation: {duration: 9999}\n", "2:1", "100,000 frames"),
    ("grid: [[{through: [alp, vally]}]]\n", "1:25", "valley"),
    ("grid: [['https://example.com/i?k=abcdef0123456789abcd']]\n", "1:9", "not an Artbreeder"),
    ("grid: [[{genome: r.yaml}]]\n", "1:9", "not valid JSON"),
    ("grid: [[{genome: g.json, seed: 1}]]\n", "1:9", "its own classes"),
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


def test_a_variable_bomb_is_refused(tmp_path):
    levels = [f"  a{n}: ${{{{ [{f'a{n - 1}, ' * 9}] }}}}" for n in range(1, 12)]
    text = "\n".join([GRID + "seed: ${{ a11 }}\nvars:\n  a0: 1", *levels])
    assert "100,000 values" in problems(tmp_path, text)[0].message


@pytest.mark.parametrize(
    "seed",
    [
        "${{ length(" + "~".join("b" * 400) + ") }}",
        [f"${{{{ [{n}{',1' * 400}] }}}}" for n in range(60)],
    ],
    ids=["text", "compiling"],
)
def test_costly_expressions_are_refused(seed):
    recipe = {"grid": [["alp"]], "vars": {"b": list(range(9000))}, "seed": seed}
    with pytest.raises(RecipeError, match="too much to work out"):
        load_plan(recipe)


def test_a_video_that_is_too_wide_is_refused(cli, write):
    write("r.yaml", output("size: 8194x100") + "animation: {frames: 100000}")
    for command in ("check", "render"):
        assert "r.yaml:3:1: A video is at most" in cli(command, "r.yaml")[2]


def test_any_text_gives_a_plan_or_a_clear_error(tmp_path):
    rng = random.Random(0)
    texts = [text for text, *_ in BAD if len(text) < 500] + [p.read_text("utf-8") for p in SHIPPED]
    words = re.findall(r"[\w.-]+|\s+|.", "".join(texts))
    words += ["null", "[]", "{}", "1e308", "9" * 30, "-1", "0", "~", "true", "''"] * 30
    outcomes = Counter()
    for _ in range(FUZZ_ROUNDS):
        parts = re.findall(r"[\w.-]+|\s+|.", rng.choice(texts))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(parts) + 1)
            parts[at : at + rng.randint(0, 1)] = [rng.choice(words)]
        (tmp_path / "r.yaml").write_text("".join(parts), encoding="utf-8")
        try:
            outcomes[type(load_plan(tmp_path / "r.yaml"))] += 1
        except RecipeError as error:
            assert error.problems
            assert all(problem.place.line and problem.remedy for problem in error.problems)
            outcomes[RecipeError] += 1
    assert min(outcomes[RecipeError], outcomes[Plan]) > FUZZ_ROUNDS / 50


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
