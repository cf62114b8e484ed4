"""A trial's outputs, with what they are judged against."""

import numpy as np

from napari_mfish.comparison.scores import Confusion, class_places, correct_ratio, judged_pixels, majority
from napari_mfish.comparison.trial import Output
from napari_mfish.gui.spread.layer_data import HIGHLIGHTED, RIGHT, WRONG
from napari_mfish.spread.training import Labels


class Judging:
    """Without a `truth`, the label that most solvers give stands in for it. Make it off the GUI thread."""

    def __init__(self, outputs: list[Output], truth: Labels | None) -> None:
        self.outputs, self.truth, self.species = outputs, truth, outputs[0].steps.species
        self.reference = majority([output.labels for output in outputs]) if truth is None else truth
        self.judged = judged_pixels(self.reference, outputs[0].steps.training)
        self.ratios = [correct_ratio(o.labels, self.reference, leave_out=o.steps.training) for o in outputs]
        self.confusions = [Confusion.of(o.labels, self.reference, self.judged, self.species) for o in outputs]
        # For each pair of solvers, the share of the mask to which they give one label.
        masked = [output.labels[output.steps.mask] for output in outputs]
        self.agreement = [[float(np.mean(first == second)) for second in masked] for first in masked]

    def title(self, index: int) -> str:
        output = self.outputs[index]
        return f"{output.entrant.title} {self.ratios[index]:.1%}, {1000 * output.seconds:.0f} ms"

    def errors(self, index: int, highlight: tuple[int, int] | None = None) -> Labels:
        """`highlight` is a cell of the confusion matrix. Its pixels then stand out alone."""
        true, given = self.reference[self.judged], self.outputs[index].labels[self.judged]
        marks = np.zeros(self.judged.shape, np.uint8)
        if highlight is None:
            marks[self.judged] = np.where(true == given, RIGHT, WRONG)
        else:
            places = class_places(self.species)
            chosen = (places[true] == highlight[0]) & (places[given] == highlight[1])
            marks[self.judged] = np.where(chosen, HIGHLIGHTED, RIGHT)
        return marks
