"""`napari-mfish classify`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_mfish.cli.options import (
    NAME_THE_CHANNELS,
    Channels,
    Jobs,
    Prune,
    Samples,
    Scheduler,
    channel_names,
)
from napari_mfish.cli.terminal import progress_bar
from napari_mfish.settings import DEFAULTS, SOLVERS, Settings

if TYPE_CHECKING:
    from napari_mfish.io.batch import Outcome


def classify(
    paths: Annotated[list[Path], typer.Argument(help="Spreads, or folders of them.")],
    out: Annotated[Path, typer.Option(help="Each spread gets a result folder in here.")],
    kit: Annotated[str | None, typer.Option(help="A kit's name or table. Recognised if left out.")] = None,
    channels: Channels = "",
    solver: Annotated[str | None, typer.Option(help=f"One of {', '.join(SOLVERS)}.")] = None,
    training: Annotated[Path | None, typer.Option(help="A label image to draw training pixels from.")] = None,
    samples: Samples = DEFAULTS.samples,
    paper: Annotated[
        bool, typer.Option("--paper", help="The papers' pipeline: no correction or tidying.")
    ] = False,
    prune: Prune = DEFAULTS.prune,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the training pixels.")] = DEFAULTS.seed,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Redo finished results, even those with corrections.")
    ] = False,
) -> None:
    """Analyse spreads, and print each one's karyotype. Run it again to finish a batch that was stopped."""
    from napari_mfish.io.batch import classify_files, plan_batch, write_summary

    settings = Settings(kit=kit, solver=solver, samples=samples, paper=paper, prune=prune, seed=seed)
    tasks = plan_batch(paths, out, settings, training, channels=channel_names(channels), overwrite=overwrite)
    outcomes = []
    try:
        with (
            progress_bar() as progress,
            closing(classify_files(tasks, jobs, scheduler=scheduler)) as finishing,
        ):
            for outcome in finishing:
                outcomes.append(outcome)
                print(_in_words(outcome), file=sys.stderr if outcome.failed else sys.stdout, flush=True)
                progress(len(outcomes) / len(tasks), f"Done {len(outcomes):,} of {len(tasks):,}")
    finally:
        if len(outcomes) < len(tasks):
            typer.echo(f"Stopped after {len(outcomes):,} of {len(tasks):,}. Run it again to go on.", err=True)
        if len(tasks) > 1 or not all(outcome.failed for outcome in outcomes):
            write_summary(tasks, outcomes, out)
    if any(outcome.failed for outcome in outcomes):
        raise typer.Exit(1)


def _in_words(outcome: "Outcome") -> str:
    from napari_mfish.io.batch import ANALYSED, KEPT

    if outcome.failed:
        return f"{outcome.note} {NAME_THE_CHANNELS}" if outcome.unclear_channels else outcome.note
    found = outcome.iscn or (f"No karyotype. {outcome.note}" if outcome.note else "classified")
    remarks = [f"review: {outcome.note}"] if outcome.iscn and outcome.note else []
    if outcome.status != ANALYSED:
        remarks.append(outcome.status + "; --overwrite replaces it" * (outcome.status == KEPT))
    return f"{outcome.folder.name}: {found}" + "".join(f"  ({remark})" for remark in remarks)
