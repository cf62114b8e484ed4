"""Honest scores: on genes left out, with all selection and fitting inside the folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from napari_mfish.embryo.annotate import THRESHOLD, stage_within
from napari_mfish.embryo.discriminant import Labels, Scores, area_under_curve, calibrate
from napari_mfish.embryo.examples import TrainingSet
from napari_mfish.embryo.features import Features, feature_set
from napari_mfish.embryo.model import Model
from napari_mfish.embryo.pairs import PairScore, pair_questions, score_pair
from napari_mfish.embryo.questions import (
    Answers,
    Question,
    answer_held_out,
    features_by_fold,
    gene_folds,
    range_question,
    stage_question,
    term_question,
)
from napari_mfish.embryo.stages import RANGES, STAGES
from napari_mfish.embryo.training import FEWEST_IMAGES, FOLDS, seen_by, seen_by_features
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent, within

_COMMONEST = 10


@dataclass(frozen=True)
class TermScore:
    """A term's scores with the true range given. `f1` is at the threshold of 0.6."""

    stage_range: str
    term: str
    images: int
    auc: float
    f1: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`confusion` counts (true range, answer). `terms` come commonest first within a range.

    `left_out` images were not scored, because they or their genes had been trained on.
    """

    name: str
    confusion: NDArray[np.intp]
    stage_accuracy: float | None
    terms: tuple[TermScore, ...]
    pairs: tuple[PairScore, ...] = ()
    left_out: int = 0

    @property
    def range_accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def term_auc(self) -> float | None:
        """The mean over the ten commonest terms of each range from 4-6 on."""
        by_range = [[term.auc for term in self.terms if term.stage_range == name] for name in RANGES[1:]]
        commonest = [auc for aucs in by_range for auc in aucs[:_COMMONEST]]
        return float(np.mean(commonest)) if commonest else None


def cross_validate(
    training: TrainingSet,
    features: str,
    *,
    folds: int | None = FOLDS,
    fewest: int = FEWEST_IMAGES,
    progress: Progress = silent,
) -> Evaluation:
    """Cross-validate a feature set by gene. With `folds` None, leave out one gene at a time."""
    chosen = feature_set(features)
    unseen = _unseen(training, seen_by_features(training, features), f"The {features} features were")
    numbers = gene_folds(unseen, folds)
    if len(set(numbers)) < 2:
        raise InputError("Testing by gene needs images of at least two genes.")
    measured = chosen.measure_all(unseen.embryos, within(progress, 0, 0.2))
    return score_folds(
        unseen,
        features,
        features_by_fold(measured, numbers, chosen),
        numbers,
        fewest=fewest,
        left_out=len(training.examples) - len(unseen.examples),
        progress=within(progress, 0.2, 1),
    )


def score_folds(
    training: TrainingSet,
    name: str,
    features_without: Callable[[int], Features],
    folds: Labels,
    *,
    fewest: int,
    left_out: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Cross-validate the tiers on features that are given fold by fold."""
    staging = [range_question(training.examples), stage_question(training.examples)]
    terms = [term_question(training.examples, stage_range, fewest) for stage_range in RANGES]
    pairs = [pair for question in terms[1:] for pair in pair_questions(question)]
    questions = [*staging, *terms, *pairs]
    held_out = answer_held_out(features_without, questions, folds, feature_set(name), progress)
    answers = dict(zip(questions, held_out, strict=True))
    term_scores = [
        _term_score(question, term, scores, _calibrated_apart(scores, question, term, folds))
        for question in terms
        for term, scores in answers[question].items()
    ]
    confusion, stage_accuracy = _staging_scores(staging, held_out[0] | held_out[1])
    pair_scores = tuple(score_pair(pair, answers[pair]) for pair in pairs)
    return Evaluation(name, confusion, stage_accuracy, tuple(term_scores), pair_scores, left_out)


def score_model(training: TrainingSet, model: Model, name: str, progress: Progress = silent) -> Evaluation:
    """Score a finished model on the images whose genes it has not seen."""
    seen = seen_by(model, training) | seen_by_features(training, model.feature_set)
    unseen = _unseen(training, seen, f"The model {name} was")
    features = model.features_of(unseen.embryos, progress)
    staging = [range_question(unseen.examples), stage_question(unseen.examples)]
    answers = {"range": model.ranges.scores(features)}
    if model.stages is not None and staging[1].labels:
        answers["stage"] = model.stages.scores(features[staging[1].rows])
    term_scores = []
    for stage_range in RANGES:
        question = term_question(unseen.examples, stage_range, 0)
        known = {term.name.casefold(): term for term in model.terms_in(stage_range)}
        for term in question.labels:
            if term.casefold() in known:
                scores = known[term.casefold()].classifier.scores(features[question.rows])
                term_scores.append(_term_score(question, term, scores, scores))
    return Evaluation(name, *_staging_scores(staging, answers), tuple(term_scores), left_out=int(seen.sum()))


def _unseen(training: TrainingSet, seen: NDArray[np.bool_], subject: str) -> TrainingSet:
    if seen.mean() > 0.5:
        raise InputError(
            f"{subject} trained on {seen.sum():,} of these {len(seen):,} images, or on their genes. "
            "Refusing to score them: the figures would be too good. Use images of other genes."
        )
    return training.where((~seen).tolist())


def _staging_scores(staging: Sequence[Question], answers: Answers) -> tuple[NDArray[np.intp], float | None]:
    ranges, stages = staging
    given = answers["range"].argmax(axis=1)
    confusion = np.zeros((len(RANGES), len(RANGES)), np.intp)
    np.add.at(confusion, (ranges.labels["range"], given), 1)
    if "stage" not in answers:
        return confusion, None
    chances = softmax(answers["stage"], axis=1)
    exact = [stage_within(row, index) for row, index in zip(chances, given[stages.rows], strict=True)]
    right = np.take(STAGES, stages.labels["stage"]) == exact
    return confusion, float(right.mean())


def _calibrated_apart(scores: Scores, question: Question, term: str, folds: Labels) -> Scores:
    """Calibrate each fold's scores from those of other folds."""
    groups, calibrated = folds[question.rows] % FOLDS, scores.copy()
    for group in np.unique(groups):
        own = groups == group
        calibrated[own] = calibrate(scores[~own], question.labels[term][~own]).of_scores(scores[own])
    return calibrated


def _term_score(question: Question, term: str, scores: Scores, calibrated: Scores) -> TermScore:
    labels = question.labels[term]
    given = softmax(calibrated, axis=1)[:, 1] > THRESHOLD
    f1 = 2 * labels[given].sum() / (labels.sum() + given.sum())
    auc = area_under_curve(scores, labels) or 0.0
    return TermScore(question.stage_range, term, int(labels.sum()), auc, float(f1))
