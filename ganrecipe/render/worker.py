"""What a cluster's worker is sent, and what it does with it."""

import pickle
import socket
import threading
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ganrecipe import plugin_files
from ganrecipe.deferred import torch
from ganrecipe.engine.drawing import Drawing, Pixels
from ganrecipe.engine.options import Options
from ganrecipe.engine.trimming import leave_trimming_to_us
from ganrecipe.errors import GanrecipeError, Invalids
from ganrecipe.geometry import Box
from ganrecipe.identity import Dependency, hash_file, renderer_hash
from ganrecipe.inputs import Inputs
from ganrecipe.loading.load import plug_ins
from ganrecipe.models.model import Model, find_model
from ganrecipe.plan.compile import compile_recipe
from ganrecipe.plan.overview import overview
from ganrecipe.plan.plan import LoadedRecipe, Plan

_one_at_a_time = threading.Lock()  # a worker's threads all serve one task, through torch
_hack_files: dict[Path, str] = {}  # the hash that each had when it was run


class Request(NamedTuple):
    """All that a worker needs to compile a plan, without the recipe's folder."""

    loaded: LoadedRecipe  # without its model, of which the worker has its own copy
    model: str  # a name, or an absolute path
    dependencies: list[Dependency]
    longest: int | None
    is_overview: bool
    options: Options


def request(plan: Plan, options: Options) -> bytes:
    """It is pickled here, so that a worker can explain why it is unable to read it."""
    loaded = replace(plan.loaded, model=None)  # type: ignore[arg-type]
    parts = (
        loaded,
        plan.model.location,
        plan.loaded.dependencies(),
        plan.longest,
        plan.is_overview,
        options,
    )
    try:
        return pickle.dumps(Request(*parts))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        remedy = "A cluster can use only plug-ins that are installed on its workers."
        raise GanrecipeError(f"The recipe cannot be sent: {error}\n{remedy}") from None


def draw(
    renderer: str, hacks: list[str], pickled: bytes, bits: int, blocks: list[Box]
) -> list[tuple[Box, Pixels]]:
    """Runs on a worker, where `find_model` keeps the model loaded from task to task."""
    from distributed import get_worker

    if renderer != renderer_hash():
        raise _refusal("has another ganrecipe", "Install this one there, and restart the worker.")
    with _one_at_a_time:
        torch.set_num_threads(get_worker().state.nthreads)
        leave_trimming_to_us()
        _load_hacks(hacks)
        try:
            asked: Request = pickle.loads(pickled)
        except (ImportError, AttributeError) as error:
            raise _refusal(
                f"lacks a plug-in ({error})",
                "Install it there, or copy its file into the worker's folder.",
            ) from None
        return list(Drawing(_plan(asked), asked.options).draw(blocks, bits))


def _load_hacks(paths: list[str]) -> None:
    """Each file where the client has it, or else by its name in the worker's folder."""
    for path in paths:
        file = Path(path if Path(path).is_file() else PureWindowsPath(path).name).absolute()
        if file.is_file() and hash_file(file) != _hack_files.get(file):
            plugin_files.load(file)
            _hack_files[file] = hash_file(file)


def _plan(asked: Request) -> Plan:
    loaded = replace(asked.loaded, model=_model(asked.model))
    loaded.model.weights.prepare(asked.options.memory)
    here = {
        (d.kind, d.sha256)
        for d in [*loaded.model.dependencies(), *plug_ins(loaded.model, loaded.hacks)]
    }
    for wanted in asked.dependencies:
        if (wanted.is_model or wanted.kind == "plug-in") and (
            wanted.kind,
            wanted.sha256,
        ) not in here:
            remedy = "Copy this machine's there, and restart the worker."
            raise _refusal(f"has a different version of {wanted}", remedy)
    plan = compile_recipe(loaded)
    if asked.longest and asked.is_overview:
        return overview(plan, asked.longest)
    return plan.reduced(asked.longest) if asked.longest else plan


def _model(location: str) -> Model:
    """The model where the client has it, or else by its file's name in the worker's folder."""
    name = PureWindowsPath(location).name
    for reference in (location, name):
        try:
            return find_model(reference, Inputs())
        except Invalids:
            continue
    remedy = "Copy this machine's to the same path there, or into the worker's folder."
    raise _refusal(f"lacks the model {name}", remedy)


def _refusal(reason: str, remedy: str) -> GanrecipeError:
    return GanrecipeError(f"A worker on {socket.gethostname()} {reason}. {remedy}")
