"""ganrecipe's features against its own plainest render, and whole processes."""

import json

import ganrecipe
from bench import standins, timing
from bench.standins import FOLDER, recipe
from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.estimate import estimate, peak_flops
from ganrecipe.engine.options import Options
from ganrecipe.loading.work import Work
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.saving import Saving
from ganrecipe.workflows.sweep import sweep
from tests import reference
from tests.helpers.examples import EXAMPLES, load_plan
from tests.helpers.standins import load_deep
from tests.reference.deep import Deep

ONE_CONDITION = [{"condition": {"cell": 0}}]


def drawing(*shape, size=512, draft=False, **more):
    model = standins.deep(size)
    options = {"draft": draft, "device": "cpu"}
    return lambda seed: ganrecipe.render(recipe(*shape, seed=seed, **more), model, **options)


def saved(name, values):
    path = FOLDER / f"{name}.yaml"
    path.write_text(json.dumps(values | {"model": str(standins.deep())}))
    return path


def render_process(path, *more):
    output = FOLDER / "picture.png"
    return timing.run_process("-m", "ganrecipe", "render", path, "--force", "-o", output, *more)


def process():
    path, script = saved("cell", recipe(1)), ["-m", "bench.notebook", standins.deep()]
    rivals = {
        "ganrecipe render": lambda _: render_process(path),
        "a script on the package": lambda _: timing.run_process(*script, FOLDER / "script.png"),
        "ganrecipe check": lambda _: timing.run_process("-m", "ganrecipe", "check", path),
    }
    timing.report("One cell, a whole process", timing.race(rivals, rounds=3))


def options():
    rivals = {
        "one condition": drawing(3, then=ONE_CONDITION),
        "each cell's own": drawing(3),
        "one condition, draft": drawing(3, then=ONE_CONDITION, draft=True),
    }
    timing.report("3×3", timing.race(rivals, rounds=3))
    rivals = {"float32": drawing(1), "draft": drawing(1, draft=True)}
    times = timing.race(rivals, rounds=7)
    one = Drawing(load_plan(recipe(1), standins.deep()), Options(device="cpu"))
    flops = sum(task.flops for task in one.scheduler.schedule(one.blocks).tasks)
    peak, reached = peak_flops(one.backend), flops / min(times["float32"])
    share = (
        f"{flops / 1e9:.0f} GFLOP, at {reached / peak:.0%} of a peak of {peak / 1e9:.0f} a second"
    )
    timing.report("One cell", times, {"float32": share})


def shapes():
    timing.report("16 cells", timing.race({"4×4": drawing(4), "16×1": drawing(1, 16)}, rounds=1))
    for size in (128, 256):
        net = Deep(load_deep(standins.deep(size)))
        rivals = {
            "ganrecipe": drawing(2, size=size, then=ONE_CONDITION),
            "the package's modules": lambda seed, net=net: reference.draw(
                net, recipe(2, seed=seed, then=ONE_CONDITION)
            ),
        }
        timing.report(f"BigGAN-deep-{size}, 2×2", timing.race(rivals, rounds=2))


def hacks():
    """Those that keep the size; the others cost what the canvas that they make costs."""
    plain = load_plan(recipe(1, 2)).box
    chains = {
        name: [{name: examples[0]}]
        for name, examples in EXAMPLES.items()
        if not name.startswith(("pack", "fuse"))
    }
    chains |= {name: [{name: 0.02}] for name in ("erode", "dilate")}
    chains["dilate, by 0.1"] = [{"dilate": 0.1}]
    chains["noise, masked"] = [{"noise": {"amount": 1, "mask": {"noise": 0.3}, "channels": 0.5}}]
    chains["condition, masked"] = [{"condition": {"cell": 1, "mask": {"noise": 0.3}}}]
    print("\nEach hack on 2×1 cells, against none: at layer 4, 12 and 14")
    for name, chain in chains.items():
        if load_plan(recipe(1, 2, hacks={4: chain})).box == plain:
            rivals = {at: drawing(1, 2, hacks={at: chain} if at else {}) for at in (0, 4, 12, 14)}
            best = [min(taken) for taken in timing.race(rivals, rounds=2).values()]
            print(f"  {name:<20}", *(f"{taken / best[0]:5.2f}×" for taken in best[1:]), flush=True)


def series():
    model, values = standins.deep(), [f"hacks.12.noise={n / 10}" for n in range(1, 9)]

    def swept(seed):
        sweep(
            Work.open(recipe(1, seed=seed), model),
            [values],
            384,
            Renderer(Options()),
            Saving(str(FOLDER), force=True),
            "eight",
        )

    def singly(seed):
        for value in values:
            ganrecipe.render(recipe(1, seed=seed), model, set=[value])

    timing.report("Eight values at layer 12", timing.race({"sweep": swept, "renders": singly}, 3))

    def film(seed):
        cell = {"class": 1, "through": [{"seed": seed}, {"seed": seed + 1}]}
        return {"grid": [[cell]], "animation": {"frames": 16}}

    rivals = {
        "stills": lambda seed: [ganrecipe.render(film(seed), model, frame=n) for n in range(16)],
        "an MP4": lambda seed: ganrecipe.save(film(seed), FOLDER / "film.mp4", model, force=True),
    }
    timing.report("16 frames with nothing in common", timing.race(rivals, rounds=2))


def families():
    for name in standins.FAMILIES:
        path, net = standins.other_family(name)

        def cells(seed, name=name):
            values = recipe(2, seed=seed)
            bare = [[{"seed": cell["seed"]} for cell in row] for row in values["grid"]]
            return values if name == "BigGAN-512" else values | {"grid": bare}

        rivals = {
            "ganrecipe": lambda seed, path=path, cells=cells: ganrecipe.render(cells(seed), path),
            "plain torch": lambda seed, net=net, cells=cells: reference.draw(net, cells(seed)),
        }
        _, megabytes = render_process(saved("family", cells(0)), "--model", path)
        timing.report(f"{name}, 2×2", timing.race(rivals, 1), {"ganrecipe": f"{megabytes} MB"})


def murals():
    """Whole processes. The time for a megapixel leaves out the 2 s of starting."""
    jobs = {
        "3×3": (recipe(3), []),
        "2048²": (recipe(4), []),
        "4096², --memory 1GB": (recipe(8), ["--memory", "1GB"]),
        "4096², rotate at 13": (recipe(8, hacks={13: [{"rotate": 30}]}), []),
        "4096², flip at 13": (recipe(8, hacks={13: [{"flip": "both"}]}), []),
        "4096², warp at 13": (recipe(8, hacks={13: [{"warp": 0.1}]}), []),
        "1024² of 16384²": (recipe(32), ["--region", "8000,8000,1024,1024"]),
        "7016×9933": (recipe(3, output={"size": "A1"}), []),
        "16384²": (recipe(32), []),
    }
    print("\nWhole processes: measured, and as `plan` estimates")
    for name, (values, more) in jobs.items():
        path = saved("mural", values)
        region = tuple(map(int, more[1].split(","))) if "--region" in more else None
        planned = Drawing(load_plan(path), Options(region, 10**9 if "--memory" in more else None))
        guess, (seconds, megabytes) = estimate(planned), render_process(path, *more)
        pace = (seconds - 2) / planned.box.area * 1e6
        print(
            f"  {name:<22}{seconds:7.1f} s{pace:6.2f} s/MP{megabytes:6} MB"
            f"{guess.seconds:9.1f} s{guess.memory // 10**6:6} MB",
            flush=True,
        )


def films():
    print("\nWhole processes: an MP4 of 64×64 frames that all differ, on pocket")
    cell = {"class": "alp", "through": [{"seed": 1}, {"seed": 2}]}
    small = {"grid": [[cell]], "hacks": {1: [{"upscale": 0.125}]}}
    for frames in (200, 2000):
        path = saved("film", small | {"animation": {"frames": frames}})
        seconds, megabytes = render_process(path, "--model", "pocket", "-o", FOLDER / "film.mp4")
        print(f"  {frames:5} frames{seconds:7.1f} s{megabytes:6} MB", flush=True)


def commands():
    """Whole processes on vista-128, with a small recipe and a large one."""
    print("\nEvery command on vista-128: 4×1 cells, and 24×24")
    sizes = {"small": (1, 4), "large": (24, 24)}
    paths = {name: FOLDER / f"{name}.yaml" for name in sizes}
    for name, (rows, columns) in sizes.items():
        grid = {"rows": rows, "columns": columns, "cell": "random"}
        values = {"model": "vista-128", "grid": grid, "hacks": {1: ["fuse"], 5: [{"noise": 0.2}]}}
        paths[name].write_text(json.dumps(values))
    picture = FOLDER / "picture.png"
    lines = {
        "check": ["check"],
        "plan": ["plan"],
        "render": ["render", "--force", "-o", picture],
        "render, up to date": ["render", "-o", picture],
        "sweep, 4 seeds": ["sweep", "--force", "-o", FOLDER],
        "verify --update": ["verify", "--update"],
    }
    times = {title: [] for title in lines}
    for path in paths.values():
        for title, line in lines.items():
            axes = ["seed=1..4"] if "sweep" in line else []
            times[title].append(timing.run_process("-m", "ganrecipe", *line, path, *axes))
    for title, both in times.items():
        print(f"  {title:<20}", *(f"{taken:6.1f} s{peak:5} MB" for taken, peak in both), flush=True)
