import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from napari_mfish.comparison.statistics import contrasts, holm, mean_and_deviation

# Table I of Cao, Deng, Li and Wang, "Classification of M-FISH images with sparse representation".
TABLE = {
    "Homotopy": "82.01 72.41 81.87 78.38 58.15 78.38 85.84 71.77 56.23 76.88 "
    "64.28 63.58 78.88 79.24 74.38 70.88 73.93 69.29 72.54 86.74",
    "OMP": "76.86 69.76 50.28 52.46 59.66 58.23 62.02 69.03 70.17 91.85 "
    "56.08 64.44 74.88 74.31 71.52 67.32 64.15 62.34 66.02 82.20",
    "LARS": "71.97 58.00 77.23 69.53 59.47 61.32 66.81 63.32 57.26 64.29 "
    "61.46 67.64 74.39 75.15 69.92 66.94 68.50 67.11 65.97 76.75",
    "AFCM": "74.83 61.18 77.68 72.73 61.69 61.67 67.79 65.24 60.62 67.67 "
    "62.02 71.04 77.75 76.85 72.73 67.44 69.98 70.32 68.75 80.11",
    "FCM": "79.16 69.89 43.26 55.73 52.04 60.89 64.63 70.41 72.47 92.45 "
    "58.56 64.56 75.85 74.48 71.86 70.21 66.59 63.45 69.35 82.33",
}
RATIOS = {name: list(map(float, text.split())) for name, text in TABLE.items()}


def test_the_papers_table_gives_the_papers_figures():
    means, deviations = np.transpose([mean_and_deviation(own) for own in RATIOS.values()])
    assert means == pytest.approx([73.78, 67.18, 67.15, 69.40, 67.91], abs=0.006)
    assert deviations == pytest.approx([8.39, 10.02, 5.98, 6.11, 10.97], abs=0.006)
    against = contrasts(RATIOS)[:4]
    assert [(c.first, c.second) for c in against] == [("Homotopy", other) for other in list(RATIOS)[1:]]
    assert [round(c.anova, 3) for c in against] == [0.030, 0.007, 0.067, 0.065]
    assert against[0].paired == pytest.approx(stats.ttest_rel(RATIOS["Homotopy"], RATIOS["OMP"]).pvalue)


def test_holm_by_hand():
    corrected = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert corrected == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    p = np.array(p_values)
    assert (p <= holm(p)).all()
    assert (holm(p) <= len(p) * p).all()


@pytest.mark.parametrize("ratios", [{"a": [70], "b": [80]}, {"a": [70, 75], "b": [70, 75]}])
def test_what_cannot_be_tested_has_no_p_value(ratios):
    (contrast,) = contrasts(ratios)
    assert np.isnan([contrast.paired, contrast.paired_corrected]).all()
