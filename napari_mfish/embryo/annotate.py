"""Staging an embryo and giving it terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.model import Model
from napari_mfish.embryo.outline import Kind
from napari_mfish.embryo.stages import RANGES, STAGES, range_of
from napari_mfish.runtime import Progress, silent

THRESHOLD = 0.6  # the paper's
_EPSILON = 1e-6
_STAGE_IN_RANGE = np.array([[range_of(stage) == name for stage in STAGES] for name in RANGES])


@dataclass(frozen=True)
class Annotation:
    """The answer for one range: the model's own, unless the user chose another."""

    range_confidences: dict[str, float]
    stage_range: str
    stage: int | None
    term_confidences: dict[str, float]

    @property
    def confidence(self) -> float:
        return self.range_confidences[self.stage_range]

    def terms(self, threshold: float = THRESHOLD) -> list[str]:
        """The terms that are present, surest first."""
        present = [name for name, confidence in self.term_confidences.items() if confidence > threshold]
        return sorted(present, key=lambda name: -self.term_confidences[name])

    def rankscore(self, threshold: float = THRESHOLD) -> float:
        """The paper's equation 3: the mean confidence of the terms that are present, or 0."""
        present = [self.term_confidences[name] for name in self.terms(threshold)]
        return sum(present) / (len(present) + _EPSILON)


@dataclass(frozen=True)
class Reading:
    """An embryo's annotation under each of the six ranges, so that overriding the range costs nothing."""

    by_range: dict[str, Annotation] = field(repr=False)
    likeliest: str

    def annotation(self, stage_range: str | None = None) -> Annotation:
        return self.by_range[stage_range or self.likeliest]


def annotate(embryos: Sequence[Embryo], model: Model, progress: Progress = silent) -> list[Reading | None]:
    """A reading for each embryo, and None for each image that shows none."""
    real = [embryo for embryo in embryos if embryo.kind is Kind.EMBRYO]
    readings = iter(_read(model.features_of(real, progress), model) if real else [])
    return [next(readings) if embryo.kind is Kind.EMBRYO else None for embryo in embryos]


def _read(features: NDArray[np.float32], model: Model) -> list[Reading]:
    ranges = model.ranges.probabilities(features)
    stages = None if model.stages is None else softmax(model.stages.scores(features), axis=1)
    terms = {
        name: {term.name: term.classifier.probabilities(features)[:, 1] for term in model.terms_in(name)}
        for name in RANGES
    }
    readings = []
    for row, confidences in enumerate(ranges):
        range_confidences = dict(zip(RANGES, confidences.tolist(), strict=True))
        by_range = {
            name: Annotation(
                range_confidences,
                name,
                None if stages is None else stage_within(stages[row], index),
                {term: float(values[row]) for term, values in terms[name].items()},
            )
            for index, name in enumerate(RANGES)
        }
        readings.append(Reading(by_range, RANGES[confidences.argmax()]))
    return readings


def stage_within(probabilities: NDArray[np.float64], range_index: int) -> int | None:
    """The likeliest exact stage that falls in the range, if the model knows one."""
    inside = probabilities * _STAGE_IN_RANGE[range_index]
    return STAGES[inside.argmax()] if inside.any() else None


def model_cautions(model: Model) -> tuple[str, ...]:
    known = model.known_ranges
    return () if known == RANGES else (f"This model can only answer stages {', '.join(known)}.",)
