"""`napari-mfish classify`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from napari_mfish.cli.terminal import progress_bar
from napari_mfish.settings import DEFAULTS, SOLVERS, Settings


def classify(
    paths: Annotated[list[Path], typer.Argument(help="Spreads, or folders of them.")],
    out: Annotated[Path, typer.Option(help="Each spread gets a result folder in here.")],
    kit: Annotated[str | None, typer.Option(help="A kit's name or table. Recognised if left out.")] = None,
    solver: Annotated[str | None, typer.Option(help=f"One of {', '.join(SOLVERS)}.")] = None,
    training: Annotated[Path | None, typer.Option(help="A label image to draw training pixels from.")] = None,
    samples: Annotated[int, typer.Option(min=1, help="Training pixels for each class.")] = DEFAULTS.samples,
    paper: Annotated[
        bool, typer.Option("--paper", help="The papers' pipeline: no correction or tidying.")
    ] = False,
    prune: Annotated[
        bool, typer.Option(help="Prune the training pixels of the papers' solvers.")
    ] = DEFAULTS.prune,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the training pixels.")] = DEFAULTS.seed,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use. All if left out.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace results that a person has worked on.")
    ] = False,
) -> None:
    """Analyse spreads, and print each one's karyotype."""
    from napari_mfish.io.batch import classify_files, plan_batch

    settings = Settings(kit=kit, solver=solver, samples=samples, paper=paper, prune=prune, seed=seed)
    tasks = plan_batch(paths, out, settings, training, overwrite=overwrite)
    failed = False
    with progress_bar() as progress:
        for done, outcome in enumerate(classify_files(tasks, jobs), 1):
            print(outcome.summary, file=sys.stderr if outcome.failed else sys.stdout, flush=True)
            failed |= outcome.failed
            progress(done / len(tasks), "Analysing")
    if failed:
        raise typer.Exit(1)
