"""`napari-mfish embryo`: annotate, train and evaluate."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from napari_mfish.cli.options import Jobs, Scheduler
from napari_mfish.cli.terminal import progress_bar
from napari_mfish.errors import InputError

app = typer.Typer(help="Stage and annotate in situ images of fly embryos.", no_args_is_help=True)

_FEATURES = "network, wavelet-mrmr (the paper's), wavelet, eigen, eigen-mrmr, lenet or lenet-mrmr"
_MODELS = "'default', 'paper', or a file that `train` wrote"
Table = Annotated[
    Path, typer.Argument(help="A CSV table with the columns image, gene, stage_range, stage and terms.")
]
Fewest = Annotated[
    int | None,
    typer.Option(
        "--min-images", min=3, help="Leave out terms with fewer images in a range (5 unless given)."
    ),
]


@app.command()
def annotate(
    paths: Annotated[list[Path], typer.Argument(help="Images, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The CSV table to write.")],
    model: Annotated[str, typer.Option(help=f"{_MODELS}.")] = "default",
    stage_range: Annotated[
        str | None, typer.Option(help="Take every image to be in this range, such as 11-12.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="List terms surer than this (0.6 unless given).")
    ] = None,
    check: Annotated[
        Path | None, typer.Option(help="A table of existing annotations: list the likely missing or wrong.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Give each image a stage range, a stage and anatomy terms, surest first. Run it again to resume."""
    from napari_mfish.embryo.annotate import THRESHOLD
    from napari_mfish.embryo.batch import Job, annotate_into_table
    from napari_mfish.embryo.examples import read_examples
    from napari_mfish.embryo.folder import pair_up
    from napari_mfish.embryo.images import absolute, find_images
    from napari_mfish.embryo.model import SHIPPED_MODELS
    from napari_mfish.embryo.stages import parse_range

    images = find_images(paths)
    if not images:
        raise InputError(f"No JPEG, PNG, TIFF or BMP image in {', '.join(map(str, paths))}.")
    _check_output(out, [*images, Path(model), *([check] if check else [])])
    existing = None
    given = parse_range(stage_range) if stage_range else None
    threshold = THRESHOLD if threshold is None else threshold
    if check:
        examples, problems = read_examples(check, need_range=False)
        _warn(problems)
        existing = pair_up(images, examples)
        if not existing:
            raise InputError(f"{check}: no usable row names one of these images.")
    source = model if model in SHIPPED_MODELS else str(Path(model).resolve())
    job = Job(absolute(out), source, given, threshold, existing, tuple(images))
    with progress_bar() as progress:
        lines = annotate_into_table(job, jobs, scheduler, progress)
    _warn(line.notes[0] for line in lines if not line.readable)
    _warn(f"{line.image}: {line.notes[0]}" for line in lines if line.readable and not line.annotated)
    done = [line for line in lines if line.annotated]
    typer.echo(f"Annotated {len(done):,} of {len(lines):,} images: {out}")
    if cautioned := sum(bool(line.notes) for line in done):
        typer.echo(f"Read the column 'note' for {cautioned:,} of them.")
    if not all(line.readable for line in lines):
        raise typer.Exit(1)


@app.command()
def train(
    table: Table,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    features: Annotated[str | None, typer.Option(help=f"{_FEATURES}. The first unless given.")] = None,
    min_images: Fewest = None,
    add_term: Annotated[
        str | None, typer.Option(help="Learn only this term, and keep the rest of --model as it is.")
    ] = None,
    model: Annotated[str | None, typer.Option(help=f"The model that --add-term adds to: {_MODELS}.")] = None,
) -> None:
    """Train a model on your own images, or add one term to a model."""
    from napari_mfish.embryo import training
    from napari_mfish.embryo.examples import load_training_set
    from napari_mfish.embryo.features import DEFAULT, feature_set
    from napari_mfish.embryo.model import load_model, save_model
    from napari_mfish.runtime import within

    if model and not add_term:
        raise InputError("--model only goes with --add-term.")
    if add_term and (features or min_images):
        raise InputError("--add-term keeps the model's own features: leave out --features and --min-images.")
    feature_set(features or DEFAULT)
    _check_output(out, [table])
    base = load_model(model or "default")
    with progress_bar() as progress:
        examples, fitting = load_training_set(table, within(progress, 0, 0.4)), within(progress, 0.4, 1)
        _warn(examples.problems)
        if add_term:
            trained = training.add_term(base, examples, add_term, fitting)
        else:
            fewest = min_images or training.FEWEST_IMAGES
            trained = training.train(examples, features=features or DEFAULT, fewest=fewest, progress=fitting)
    save_model(trained, out)
    typer.echo(training.term_summary(trained, add_term) if add_term else training.summary(trained))
    typer.echo(f"Trained on {len(examples.examples):,} images: {out}")


@app.command()
def evaluate(
    table: Table,
    out: Annotated[Path, typer.Option(help="The folder to write the tables into.")],
    features: Annotated[
        list[str] | None,
        typer.Option(help=f"{_FEATURES}; or all. May be repeated. The first two unless given."),
    ] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Folds of genes (5 unless given).")] = None,
    leave_one_out: Annotated[bool, typer.Option("--leave-one-out", help="One fold for each gene.")] = False,
    min_images: Fewest = None,
    model: Annotated[str | None, typer.Option(help=f"Score a finished model instead: {_MODELS}.")] = None,
) -> None:
    """Measure accuracy on genes left out of training."""
    from napari_mfish.embryo.evaluation import cross_validate, score_model
    from napari_mfish.embryo.examples import load_training_set
    from napari_mfish.embryo.features import DEFAULT, FEATURE_SETS, PAPER, feature_set
    from napari_mfish.embryo.model import load_model
    from napari_mfish.embryo.report import headline, write_report
    from napari_mfish.embryo.training import FEWEST_IMAGES, FOLDS

    if folds and leave_one_out:
        raise InputError("Give either --folds or --leave-one-out.")
    if model and (features or folds or leave_one_out or min_images):
        raise InputError("--model scores a finished model, so it goes with no option but --out.")
    if out.is_file():
        raise InputError(f"{out}: a file, where a folder is needed.")
    names = list(FEATURE_SETS) if "all" in (features or []) else features or [DEFAULT, PAPER]
    for name in names:
        feature_set(name)
    finished = load_model(model) if model else None
    count, fewest = None if leave_one_out else folds or FOLDS, min_images or FEWEST_IMAGES
    evaluations, refusals = [], []
    with progress_bar() as progress:
        examples = load_training_set(table, progress)
        _warn(examples.problems)
        if finished:
            evaluations.append(score_model(examples, finished, str(model), progress))
        for name in [] if finished else dict.fromkeys(names):
            try:
                evaluations.append(
                    cross_validate(examples, name, folds=count, fewest=fewest, progress=progress)
                )
            except InputError as error:
                refusals.append(f"{table}: {error}")
    if not evaluations:
        raise InputError(refusals[0])
    _warn(refusals)
    write_report(out, evaluations)
    for evaluation in evaluations:
        typer.echo(headline(evaluation))
    if nameless := sum(not example.gene for example in examples.examples):
        typer.echo(f"{nameless:,} images name no gene, and each counted as a gene of its own.")
    typer.echo(f"The confusion matrix, and the scores of terms and pairs: {out}")


def _check_output(out: Path, inputs: Iterable[Path]) -> None:
    if out.is_dir():
        raise InputError(f"{out}: a folder, where a file's name is needed.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out}: that is one of the inputs. Choose another name for --out.")


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(line, err=True)
