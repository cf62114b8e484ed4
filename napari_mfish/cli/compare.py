"""`napari-mfish compare`."""

import random
from pathlib import Path
from typing import Annotated

import typer

from napari_mfish.cli.options import Channels, Prune, Samples, channel_names
from napari_mfish.cli.terminal import progress_bar
from napari_mfish.settings import DEFAULTS, Settings


def compare(
    paths: Annotated[list[Path], typer.Argument(help="Spreads with a truth, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables and figures.")],
    solver: Annotated[
        list[str] | None, typer.Option(help="May be repeated. The papers' six if left out.")
    ] = None,
    sparsity: Annotated[str, typer.Option(help="One or more, such as 1,2,5.")] = "",
    window: Annotated[str, typer.Option(help="One or more sides of SOMP's window, such as 3,7.")] = "",
    sweeps: Annotated[bool, typer.Option("--sweeps", help="Add the SOMP paper's sweeps.")] = False,
    cells: Annotated[int | None, typer.Option(min=1, help="Draw this many of the cells at random.")] = None,
    channels: Channels = "",
    samples: Samples = DEFAULTS.samples,
    paper: Annotated[
        bool, typer.Option("--paper/--corrected", help="The papers' mask and normalisation, or ours.")
    ] = True,
    prune: Prune = DEFAULTS.prune,
    seed: Annotated[
        int, typer.Option(min=0, help="Chooses the cells and the training pixels.")
    ] = DEFAULTS.seed,
) -> None:
    """Compare solvers over many cells, with the papers' tables, tests and figures."""
    from napari_mfish.comparison.entrants import PUBLISHED, entrants_of, numbers_in
    from napari_mfish.comparison.study import Study
    from napari_mfish.io.cases import list_cells
    from napari_mfish.io.studies import has_truth, in_words, run_study

    entrants = entrants_of(solver or PUBLISHED, numbers_in(sparsity), numbers_in(window))
    study = Study(entrants, Settings(samples=samples, paper=paper, prune=prune, seed=seed), sweeps)
    with progress_bar() as progress:
        listed, failures = list_cells(paths)
        listed = [cell.with_channels(channel_names(channels)) for cell in listed]
        usable = list(filter(has_truth, listed))
        if lacking := [cell.name for cell in listed if cell not in usable]:
            typer.echo(f"Left out for want of a truth: {', '.join(lacking)}.", err=True)
        if cells and cells < len(usable):
            usable = sorted(random.Random(seed).sample(usable, cells), key=usable.index)
        for failure in failures:
            typer.echo(failure, err=True)
        unusable = run_study(study, usable, out, progress)
    for failure in unusable:
        typer.echo(failure, err=True)
    typer.echo(f"{in_words(study)}\nThe tables and figures are in {out}.")
    if failures or unusable:
        raise typer.Exit(1)
