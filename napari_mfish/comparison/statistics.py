"""Whether solvers differ, from each one's ratio on the same cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats


@dataclass(frozen=True)
class Contrast:
    """Two solvers. `anova` is the SRC paper's test, and `paired` the SOMP paper's t-test.

    The corrected p-values are Holm's, over all pairs. A test that the figures do not allow gives NaN.
    """

    first: str
    second: str
    difference: float
    anova: float
    anova_corrected: float
    paired: float
    paired_corrected: float


def mean_and_deviation(ratios: ArrayLike) -> tuple[float, float]:
    """The deviation is the sample's. NaN stands for a missing value, and for too few."""
    values = np.asarray(ratios, float)
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else np.nan, float(values.std(ddof=1)) if len(
        values
    ) > 1 else np.nan


def anova(*groups: ArrayLike) -> float:
    """The p-value of a one-way analysis of variance."""
    testable = len(groups) > 1 and any(map(_varies, groups))
    return float(stats.f_oneway(*groups).pvalue) if testable else np.nan


def contrasts(ratios: Mapping[str, ArrayLike]) -> list[Contrast]:
    pairs = list(combinations(ratios, 2))
    differences = [np.subtract(ratios[first], ratios[second]) for first, second in pairs]
    unpaired = np.array([anova(ratios[first], ratios[second]) for first, second in pairs])
    paired = np.array([stats.ttest_1samp(d, 0).pvalue if _varies(d) else np.nan for d in differences])
    figures = np.transpose([list(map(np.mean, differences)), unpaired, holm(unpaired), paired, holm(paired)])
    return [Contrast(*pair, *row) for pair, row in zip(pairs, figures.tolist(), strict=True)]


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _varies(values: ArrayLike) -> bool:
    return bool(np.ptp(values) > 1e-9)
