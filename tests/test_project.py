"""The project's own recipes, docs and structure."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import nbclient
import nbformat
import pytest

import ganrecipe
from docs.generate import gallery, guides, hacks
from ganrecipe import plugin_files
from ganrecipe.cli import commands
from ganrecipe.hacks import registry
from ganrecipe.plan.compile import compile_recipe
from tests.helpers.examples import ROOT, load_plan
from tests.helpers.standins_stylegan2 import make_stylegan2

PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
SOURCES = {p.relative_to(ROOT): p.read_text("utf-8") for p in ROOT.glob("ganrecipe/**/*.py")}
LAYERS = """limits errors deferred extras files progress memory images sources identity plugins
    plugin_files inputs geometry audio kernels maps specs models hacks recipe plan engine fitting
    loading render output workflows watch training api cli __init__ __main__"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("recipe", gallery.shipped(), ids=lambda path: path.stem)
def test_shipped_recipes_draw_their_golden_images(cli, recipe, monkeypatch):
    monkeypatch.chdir(ROOT)  # so that out/verify/ keeps the picture of a difference
    status, _, message = cli("verify", recipe, "--model", gallery.model_of(recipe))
    assert (status, message) == (0, f"{recipe}: ok\n"), f"{message}`make goldens` records them."


@pytest.mark.parametrize(
    ("name", "change"),
    [("noise-light", "hacks.4.noise=0.255"), ("hello", "hacks.2.fuse=0.98"), ("tile", "seed=5")],
)
def test_a_small_change_fails_a_golden_image(cli, name, change):
    recipe = ROOT / "recipes" / f"{name}.yaml"
    assert cli("verify", recipe, "--model", "pocket", "--set", change)[0] == 1


def test_shipped_recipes_suit_their_own_models(cli, here):
    assert cli("check", ROOT / "recipes")[0] == 0
    make_stylegan2(here / "faces.pkl", size=16, base=64, widest=8)
    assert ganrecipe.render(ROOT / "recipes/stylegan2/faces.yaml", "faces.pkl").size == (48, 32)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_docs_recipes_commands_and_links(page, here, write, monkeypatch):
    monkeypatch.setattr(registry.HACKS, "loaded", dict(registry.HACKS.loaded))
    monkeypatch.setattr(plugin_files, "loaded", {})
    guides.supply()
    shutil.copy("masks/ring.png", "photo.jpg")
    for text in blocks(page, "yaml"):
        if re.search("^(grid|extends):", text, re.MULTILINE):
            model = "pocket" if ".pkl" in text else None
            assert load_plan(write("hills.yaml", text), model).cells
    for line in "".join(blocks(page, "sh")).splitlines():
        program, name, *arguments = shlex.split(line.split(" > ")[0], comments=True)
        if program == "ganrecipe":
            parser = commands.commands[name].make_parser(commands.make_context(program, [name]))
            parser.parse_args(arguments)
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        titles = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M) if heading else [""]
        assert heading in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]


@pytest.mark.parametrize("module", [gallery, hacks], ids=["gallery", "hacks"])
def test_generated_pages_are_current(module):
    page = ROOT / "docs" / f"{module.__name__.split('.')[-1]}.md"
    assert page.read_text(encoding="utf-8") == module.page(), "run `make gallery`"


def test_the_python_in_the_docs_runs(here, monkeypatch):
    monkeypatch.setattr(registry.HACKS, "loaded", dict(registry.HACKS.loaded))
    exec("".join(blocks(ROOT / "docs" / "python.md", "python")), {"__name__": "notebook"})
    assert {"sharpen", "shear"} < set(registry.all_hacks())
    assert (here / "hills.tif").exists()


def test_the_notebook_runs():
    notebook = nbclient.execute(nbformat.read(ROOT / "docs" / "tour.ipynb", 4), timeout=120)
    shown = [out["data"]["image/png"] for c in notebook.cells for out in c.get("outputs", [])]
    assert len(set(shown)) == 3


def test_imports_run_one_way():
    order = LAYERS.split()
    for path in (ROOT / "ganrecipe").rglob("*.py"):
        own = path.relative_to(ROOT / "ganrecipe").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ganrecipe"):
                used = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                assert max(map(order.index, used)) <= order.index(own), (path, used)


def test_only_its_command_imports_training():
    users = [path for path, text in SOURCES.items() if "ganrecipe.training" in text]
    assert [path.name for path in users if "training" not in path.parts] == ["train.py"]


def test_no_class_name_is_defined_twice():
    names = [name for text in SOURCES.values() for name in re.findall(r"^class (\w+)", text, re.M)]
    assert [name for name, count in Counter(names).items() if count > 1] == []


@pytest.mark.parametrize("family", ["biggan", "stylegan"])
def test_nothing_outside_a_familys_folder_names_it(family):
    for path, text in SOURCES.items():
        code = re.sub(r'""".*?"""', "", text, flags=re.DOTALL) if "cli" in path.parts else text
        is_its_own = family in path.parts or (family == "biggan" and "training" in path.parts)
        assert is_its_own or family not in code.lower(), path


def test_planning_touches_no_file(write, monkeypatch):
    shutil.copytree(ROOT / "recipes", ".", dirs_exist_ok=True)
    plans = [load_plan(name) for name in ("painted.yaml", "artbreeder.yaml", "vista.yaml")]
    with monkeypatch.context() as patch:
        for name in ("builtins.open", "io.open", "os.stat", "os.open"):
            patch.setattr(name, None)
        keys = [compile_recipe(plan.loaded).key for plan in plans]
    assert keys == [plan.key for plan in plans]


def test_make_refuses_an_old_python_before_it_makes_anything(write, here):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, here)
    write("old/sitecustomize.py", "import sys\nsys.version_info = (3, 9)")
    command = ["make", "render", "RECIPE=x", f"PYTHON=PYTHONPATH=old {sys.executable}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "needs Python 3.11" in result.stderr and not (here / ".venv").exists()


def test_the_wheel_has_every_file(here):
    shutil.copytree(ROOT / "ganrecipe", "ganrecipe", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, here)
    files = {p.relative_to(here).as_posix() for p in here.glob("ganrecipe/**/*") if p.is_file()}
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], check=True, capture_output=True)
    with zipfile.ZipFile(next(here.glob("dist/*.whl"))) as wheel:
        assert files <= set(wheel.namelist())
