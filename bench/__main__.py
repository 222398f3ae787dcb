import platform

import click
import torch

from bench import finishing, fitting, gpu, own, parallel, peers, seams

PARTS = {
    part.__name__: part
    for part in (
        peers.peers,
        seams.fusing,
        own.process,
        own.options,
        own.shapes,
        own.hacks,
        own.series,
        own.families,
        own.murals,
        own.films,
        own.commands,
        finishing.finishing,
        fitting.fitting,
        parallel.cores,
        parallel.clusters,
        gpu.gpu,
    )
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    """Run these parts of the benchmark, or all of them."""
    print(f"{platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    with torch.no_grad():
        for name in parts or PARTS:
            PARTS[name]()


if __name__ == "__main__":
    main()
