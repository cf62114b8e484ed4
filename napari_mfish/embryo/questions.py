"""What the tiers are asked about a training set, and their answers on genes that they have not seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.embryo.discriminant import Discriminant, Labels, Scores, fit_lda
from napari_mfish.embryo.examples import CURATORS_MARKS, Example, TrainingSet
from napari_mfish.embryo.features import Features, FeatureSet
from napari_mfish.embryo.fingerprints import fingerprints, matches
from napari_mfish.embryo.stages import RANGES, STAGES, range_of
from napari_mfish.runtime import Progress, silent

FEWEST_EITHER_WAY = 3  # images with a term, and without it, below which nothing can be learnt
_RANGE_OF_STAGE = np.array([RANGES.index(range_of(stage)) for stage in STAGES])


@dataclass(frozen=True, eq=False)
class Question:
    """The images `rows`, and one labelling of them in `classes` classes for each of `names`.

    The question of the range also has the images' exact `stages`, where those could answer it.
    """

    rows: NDArray[np.intp]
    classes: int
    labels: dict[str, Labels]
    stage_range: str = ""
    stages: Labels | None = None

    def among(self, kept: NDArray[np.bool_]) -> "Question":
        labels = {name: values[kept] for name, values in self.labels.items()}
        stages = None if self.stages is None else self.stages[kept]
        return replace(self, rows=self.rows[kept], labels=labels, stages=stages)


Answers = dict[str, Scores]
"""Held-out scores for a question's rows, by name."""


def range_question(examples: Sequence[Example]) -> Question:
    labels = np.array([RANGES.index(example.stage_range) for example in examples])
    stages = np.array([STAGES.index(one.stage) for one in examples if one.stage is not None], np.intp)
    usable = len(stages) == len(labels) and set(_RANGE_OF_STAGE[stages]) == set(labels)
    return Question(np.arange(len(labels)), len(RANGES), {"range": labels}, stages=stages if usable else None)


def stage_question(examples: Sequence[Example]) -> Question:
    rows = np.flatnonzero([example.stage is not None for example in examples])
    labels = np.array([STAGES.index(examples[row].stage) for row in rows.tolist()], np.intp)
    return Question(rows, len(STAGES), {"stage": labels} if len(set(labels)) > 1 else {})


def term_question(examples: Sequence[Example], stage_range: str, fewest: int) -> Question:
    """The terms that `fewest` or more images of the range have and some lack, commonest first."""
    rows = np.flatnonzero([one.stage_range == stage_range and one.terms is not None for one in examples])
    terms = [examples[row].terms or () for row in rows.tolist()]
    counts = Counter(name for names in terms for name in names if name.casefold() not in CURATORS_MARKS)
    labels = {
        name: np.array([name in names for names in terms], np.intp)
        for name in sorted(counts, key=lambda name: (-counts[name], name))
        if max(fewest, FEWEST_EITHER_WAY) <= counts[name] <= len(rows) - FEWEST_EITHER_WAY
    }
    return Question(rows, 2, labels, stage_range)


def gene_folds(training: TrainingSet, count: int | None) -> Labels:
    """Each image's fold, or with `count` None a fold for each gene. A gene's images stay together.

    An image of unknown gene counts as a gene of its own, and copies of one image count as one gene.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_of_gene: dict[str, int] = {}
    kin = [
        first_of_gene.setdefault(example.gene.casefold(), row) if example.gene else row
        for row, example in enumerate(training.examples)
    ]
    prints, size = fingerprints(training.embryos), len(kin)
    links = (np.tile(np.arange(size), 2), np.concatenate([kin, matches(prints, prints)]))
    total, genes = connected_components(coo_array((np.ones(2 * size), links), (size, size)), directed=False)
    return genes if count is None else np.random.default_rng(0).permutation(total)[genes] % count


def fit_question(features: Features, question: Question, chosen: FeatureSet) -> dict[str, Discriminant]:
    """A discriminant for each labelling. `features` has a row for every image of the training set."""
    if not question.labels:
        return {}
    fitting = chosen.for_terms if question.stage_range else chosen.for_stages
    own = features[question.rows, fitting.start :]
    if fitting.by_stage and question.stages is not None:
        # A range holds embryos of very different form, so one centre for it would misplace its borders.
        (tier,) = fit_lda(own, [question.stages], len(STAGES), fitting.shrinkage)
        tiers = [replace(tier, groups=_RANGE_OF_STAGE)]
    elif fitting.selected is None:
        tiers = fit_lda(own, list(question.labels.values()), question.classes, fitting.shrinkage)
    else:
        from napari_mfish.embryo.mrmr import Selector  # numba is slow to import, and annotating needs none

        selector, tiers = Selector(own), []
        for labels in question.labels.values():
            columns = selector.select(labels, fitting.selected)
            (tier,) = fit_lda(own[:, columns], [labels], question.classes, fitting.shrinkage)
            tiers.append(replace(tier, columns=columns))
    return {
        name: replace(tier, columns=tier.columns + fitting.start)
        for name, tier in zip(question.labels, tiers, strict=True)
    }


def features_by_fold(measured: Features, folds: Labels, chosen: FeatureSet) -> Callable[[int], Features]:
    """Every image's features, in a basis learnt without the given fold."""
    return lambda fold: chosen.project(measured, chosen.learn(measured[folds != fold]))


def answer_held_out(
    features_without: Callable[[int], Features],
    questions: Sequence[Question],
    folds: Labels,
    chosen: FeatureSet,
    progress: Progress = silent,
) -> list[Answers]:
    """Score each image by tiers that were selected and fitted on the other folds alone."""
    answers = [{name: np.zeros((len(q.rows), q.classes)) for name in q.labels} for q in questions]
    numbers = np.unique(folds)
    for done, fold in enumerate(numbers if len(numbers) > 1 else []):
        features = features_without(fold)
        for index, (question, scores) in enumerate(zip(questions, answers, strict=True)):
            progress((done + index / len(questions)) / len(numbers), "Testing on genes left out")
            tested = folds[question.rows] == fold
            if tested.any() and not tested.all():
                for name, tier in fit_question(features, question.among(~tested), chosen).items():
                    scores[name][tested] = tier.scores(features[question.rows[tested]])
    return answers
