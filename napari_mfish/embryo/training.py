"""Training the two tiers, and adding one term to a model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.embryo.discriminant import Discriminant, Labels, Scores, area_under_curve, calibrate
from napari_mfish.embryo.examples import TrainingSet
from napari_mfish.embryo.features import DEFAULT, Features, feature_set
from napari_mfish.embryo.fingerprints import fingerprints, matches
from napari_mfish.embryo.model import Model, Term, load_model
from napari_mfish.embryo.questions import (
    FEWEST_EITHER_WAY,
    Answers,
    Question,
    answer_held_out,
    features_by_fold,
    fit_question,
    gene_folds,
    range_question,
    stage_question,
    term_question,
)
from napari_mfish.embryo.stages import RANGES
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent, within

FOLDS = 5
FEWEST_IMAGES = 5  # that must have a term, unless the user says otherwise
_FEWEST_TO_MEASURE = 10


def train(
    training: TrainingSet,
    *,
    features: str = DEFAULT,
    fewest: int = FEWEST_IMAGES,
    progress: Progress = silent,
) -> Model:
    """Fit both tiers, with a classifier for each term that `fewest` or more images of a range have.

    Confidences are calibrated, and reliability is measured, by cross-validation by gene.
    """
    chosen = feature_set(features)
    folds = _folds_for(training)
    measured = chosen.measure_all(training.embryos, within(progress, 0, 0.3))
    basis = chosen.learn(measured)
    model = fit_model(
        training,
        features,
        chosen.project(measured, basis),
        features_by_fold(measured, folds, chosen),
        folds,
        fair=~seen_by_features(training, features),
        fewest=fewest,
        progress=within(progress, 0.3, 1),
    )
    return replace(model, basis=basis)


def fit_model(
    training: TrainingSet,
    name: str,
    features: Features,
    features_without: Callable[[int], Features],
    folds: Labels,
    *,
    fair: NDArray[np.bool_],
    fewest: int,
    progress: Progress = silent,
) -> Model:
    """Fit the tiers to given features. `fair` marks the images whose held-out scores may be reported."""
    chosen, examples = feature_set(name), training.examples
    questions = [range_question(examples), stage_question(examples)]
    questions += [term_question(examples, stage_range, fewest) for stage_range in RANGES]
    answers = answer_held_out(features_without, questions, folds, chosen, within(progress, 0, 0.8))
    tiers: dict[str, Discriminant] = {}
    terms = []
    for index, (question, held_out) in enumerate(zip(questions, answers, strict=True)):
        progress(0.8 + 0.2 * index / len(questions), "Fitting the classifiers")
        fitted = _calibrated(fit_question(features, question, chosen), question, held_out, fair)
        if question.stage_range:
            terms += _terms(fitted, question, held_out, fair)
        else:
            tiers |= fitted
    right = answers[0]["range"].argmax(axis=1) == questions[0].labels["range"]
    return Model(
        name,
        np.empty(0, np.float32),
        tiers["range"],
        tiers.get("stage"),
        tuple(terms),
        float(right[fair].mean()) if fair.sum() >= _FEWEST_TO_MEASURE else None,
        fingerprints(training.embryos),
        _genes(training),
    )


def add_term(model: Model, training: TrainingSet, name: str, progress: Progress = silent) -> Model:
    """`model` with the term learnt in each range where the table allows. All else stays as it is."""
    wanted, questions = " ".join(name.split()).casefold(), []
    for stage_range in RANGES:
        question = term_question(training.examples, stage_range, FEWEST_EITHER_WAY)
        if labels := {term: has for term, has in question.labels.items() if term.casefold() == wanted}:
            questions.append(replace(question, labels=labels))
    if not questions:
        raise InputError(
            f"To learn '{name}', the table needs in one stage range at least {FEWEST_EITHER_WAY} images "
            f"with that term, and {FEWEST_EITHER_WAY} with other terms or with 'none'."
        )
    chosen, folds = feature_set(model.feature_set), _folds_for(training)
    features = model.features_of(training.embryos, within(progress, 0, 0.7))
    answers = answer_held_out(lambda fold: features, questions, folds, chosen, within(progress, 0.7, 1))
    fair = ~seen_by_features(training, model.feature_set)
    added = []
    for question, held_out in zip(questions, answers, strict=True):
        fitted = _calibrated(fit_question(features, question, chosen), question, held_out, fair)
        added += _terms(fitted, question, held_out, fair)
    relearnt = {(wanted, term.stage_range) for term in added}
    kept = [term for term in model.terms if (term.name.casefold(), term.stage_range) not in relearnt]
    return replace(
        model,
        terms=(*kept, *added),
        trained_on=np.vstack([model.trained_on, fingerprints(training.embryos)]),
        genes=model.genes | _genes(training),
    )


def seen_by_features(training: TrainingSet, features: str) -> NDArray[np.bool_]:
    """Which images, or genes, the features themselves were trained on. Only the network's were trained."""
    return seen_by(load_model(), training) if features == DEFAULT else np.zeros(len(training.examples), bool)


def seen_by(model: Model, training: TrainingSet) -> NDArray[np.bool_]:
    same_gene = [example.gene.casefold() in model.genes for example in training.examples]
    return (matches(fingerprints(training.embryos), model.trained_on) >= 0) | same_gene


def _genes(training: TrainingSet) -> frozenset[str]:
    return frozenset(example.gene.casefold() for example in training.examples if example.gene)


def _folds_for(training: TrainingSet) -> Labels:
    """Folds by gene; a table of one or two genes can only be split by image."""
    if len(training.examples) < 2 * FEWEST_EITHER_WAY:
        raise InputError(f"Training needs at least {2 * FEWEST_EITHER_WAY} usable images.")
    folds = gene_folds(training, FOLDS)
    return folds if len(set(folds)) > 2 else np.arange(len(folds)) % FOLDS


def _calibrated(
    tiers: dict[str, Discriminant], question: Question, held_out: Answers, fair: NDArray[np.bool_]
) -> dict[str, Discriminant]:
    """Calibrate on the fair images, if they show every class; scores on the others are too good."""

    def basis(name: str) -> tuple[Scores, Labels]:
        labels, own = question.labels[name], fair[question.rows]
        enough = own.sum() >= _FEWEST_TO_MEASURE and set(labels[own]) == set(labels)
        return (held_out[name][own], labels[own]) if enough else (held_out[name], labels)

    return {name: calibrate(*basis(name)).of_discriminant(tier) for name, tier in tiers.items()}


def _terms(
    tiers: dict[str, Discriminant], question: Question, held_out: Answers, fair: NDArray[np.bool_]
) -> list[Term]:
    own, terms = fair[question.rows], []
    for name, tier in tiers.items():
        labels = question.labels[name]
        measurable = np.bincount(labels[own], minlength=2).min() >= FEWEST_IMAGES
        auc = area_under_curve(held_out[name][own], labels[own]) if measurable else None
        terms.append(Term(name, question.stage_range, tier, int(labels.sum()), auc))
    return terms


def summary(model: Model) -> str:
    """What a model knows and how good it is, in a line or two."""
    accuracy = (
        "Its accuracy could not be measured on these images, so its confidences may be too high."
        if model.accuracy is None
        else f"On images left out, the range was right in {model.accuracy:.0%}."
    )
    return f"Knows {len(model.known_ranges)} of 6 stage ranges and {len(model.terms)} terms. {accuracy}"


def term_summary(model: Model, name: str) -> str:
    terms = [term for term in model.terms if term.name.casefold() == " ".join(name.split()).casefold()]
    return " ".join(f"'{term.name}' in stages {term.stage_range}: {reliability(term)}." for term in terms)


def reliability(term: Term) -> str:
    auc = "reliability not measured" if term.auc is None else f"AUC {term.auc:.2f} on images left out"
    return f"learnt from {term.images} images, {auc}"
