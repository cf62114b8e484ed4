"""The paper's first experiment: telling two terms of a range apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from napari_mfish.embryo.questions import Answers, Question

EXCLUSIVE, OVERLAPPING = "mutually exclusive", "multi-objective"
_FEWEST = 5  # images that have the one term without the other


@dataclass(frozen=True)
class PairScore:
    """`rs` is the share of the rarer term's images that were given it; `ra` of all decisions, right ones."""

    stage_range: str
    kind: str
    commoner: str
    rarer: str
    images: tuple[int, int]
    rs: float
    ra: float


def pair_questions(terms: Question) -> list[Question]:
    """A pair that never shares an image and a pair that does, where the range has them.

    The paper's commoner term has two or three times the images of the rarer. Of the pairs that come nearest
    to that, take the one whose rarer term has the most images to itself.
    """
    best: dict[bool, tuple[tuple[bool, int], Sequence[str]]] = {}
    for pair in combinations(terms.labels, 2):
        commoner, rarer = (terms.labels[name] for name in pair)
        alone, shared = int((rarer > commoner).sum()), bool((commoner & rarer).any())
        merit = (2 <= commoner.sum() / rarer.sum() <= 3, alone)
        if alone >= _FEWEST and (shared not in best or merit > best[shared][0]):
            best[shared] = merit, pair
    questions = []
    for shared in sorted(best):
        labels = {name: terms.labels[name] for name in best[shared][1]}
        either = np.any(list(labels.values()), axis=0)
        kept = {name: values[either] for name, values in labels.items()}
        questions.append(Question(terms.rows[either], 2, kept, terms.stage_range))
    return questions


def score_pair(question: Question, held_out: Answers) -> PairScore:
    commoner, rarer = question.labels
    truth = np.array([question.labels[name] for name in (commoner, rarer)])
    right = truth == [held_out[name].argmax(axis=1) for name in (commoner, rarer)]
    return PairScore(
        question.stage_range,
        OVERLAPPING if truth.all(axis=0).any() else EXCLUSIVE,
        commoner,
        rarer,
        (int(truth[0].sum()), int(truth[1].sum())),
        float(right[1, truth[1] == 1].mean()),
        float(right.mean()),
    )
