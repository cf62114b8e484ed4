"""A trial's outputs, with what they are judged against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_mfish.comparison.scores import Confusion, class_places, correct_ratio, judged_pixels, majority
from napari_mfish.comparison.trial import Output
from napari_mfish.gui.spread.layer_data import HIGHLIGHTED, RIGHT, WRONG
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.training import Labels


@dataclass(frozen=True, eq=False)
class Judging:
    """Without a `truth`, the label that most solvers give stands in for it."""

    outputs: list[Output]
    truth: Labels | None

    @property
    def species(self) -> tuple[ChromosomeClass, ...]:
        return self.outputs[0].steps.species

    @cached_property
    def reference(self) -> Labels:
        return majority([output.labels for output in self.outputs]) if self.truth is None else self.truth

    @cached_property
    def judged(self) -> Mask:
        return judged_pixels(self.reference, self.outputs[0].steps.training)

    @cached_property
    def ratios(self) -> list[float]:
        return [correct_ratio(o.labels, self.reference, leave_out=o.steps.training) for o in self.outputs]

    @cached_property
    def confusions(self) -> list[Confusion]:
        return [Confusion.of(o.labels, self.reference, self.judged, self.species) for o in self.outputs]

    @cached_property
    def agreement(self) -> list[list[float]]:
        """For each pair of solvers, the share of the mask to which they give one label."""
        labels = [output.labels[output.steps.mask] for output in self.outputs]
        return [[float(np.mean(first == second)) for second in labels] for first in labels]

    def title(self, index: int) -> str:
        output = self.outputs[index]
        return f"{output.entrant.title} {self.ratios[index]:.1%}, {1000 * output.seconds:.0f} ms"

    def errors(self, index: int, highlight: tuple[int, int] | None = None) -> Labels:
        """`highlight` is a cell of the confusion matrix. Its pixels then stand out alone."""
        labels, places = self.outputs[index].labels, class_places(self.species)
        marks = (self.judged * RIGHT).astype(np.uint8)
        if highlight is None:
            marks[self.judged & (labels != self.reference)] = WRONG
        else:
            marks[
                self.judged & (places[self.reference] == highlight[0]) & (places[labels] == highlight[1])
            ] = HIGHLIGHTED
        return marks
