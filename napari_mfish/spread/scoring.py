"""Labels against a truth."""

import numpy as np

from napari_mfish.spread.training import Labels, classes_only


def correct_ratio(labels: Labels, truth: Labels, *, leave_out: Labels | None = None) -> float:
    """The papers' correct-classification ratio: the share of the truth's chromosome pixels labelled rightly.

    Crossings do not count, nor do pixels in `leave_out`. One that was missed by the mask is wrong.
    """
    judged = classes_only(truth) > 0
    if leave_out is not None:
        judged &= leave_out == 0
    return float(np.mean(labels[judged] == truth[judged])) if judged.any() else float("nan")
