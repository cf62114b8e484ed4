import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

from napari_mfish.embryo.discriminant import area_under_curve, calibrate, fit_lda


def textbook_lda(features, labels, classes, shrinkage):
    means = np.array([features[labels == one].mean(axis=0) for one in range(classes)])
    residuals = features - means[labels]
    ridge = shrinkage * len(features) * features.var(axis=0).mean() * np.eye(features.shape[1])
    weights = np.linalg.solve((residuals.T @ residuals + ridge) / (len(features) - classes), means.T)
    return weights, np.log(np.bincount(labels) / len(labels)) - 0.5 * (means.T * weights).sum(axis=0)


@given(st.integers(0, 999), st.integers(2, 6), st.sampled_from([1, 8, 90]))
def test_is_the_textbook_lda_for_every_labelling(seed, classes, width):
    random = np.random.default_rng(seed)
    labellings = [random.permutation(np.arange(41) % classes) for _ in range(3)]
    features, unseen = (
        random.normal(5, 1, (41, width)) + labellings[0][:, None],
        random.normal(5, 1, (9, width)),
    )
    for labels, fitted in zip(labellings, fit_lda(features, labellings, classes, 0.1), strict=True):
        weights, offsets = textbook_lda(features, labels, classes, 0.1)
        assert fitted.probabilities(unseen) == pytest.approx(softmax(unseen @ weights + offsets, 1), abs=1e-6)


def test_a_class_without_images_is_never_the_answer():
    features = np.random.default_rng(0).normal(size=(20, 3))
    labels = np.arange(20) % 2 * 2
    (fitted,) = fit_lda(features, [labels], 4, 0.1)
    calibrated = calibrate(fitted.scores(features), labels).of_discriminant(fitted)
    assert not calibrated.probabilities(100 * features)[:, [1, 3]].any()


@pytest.mark.parametrize("classes", [2, 6])
def test_calibration_undoes_overconfidence(classes):
    random = np.random.default_rng(0)
    honest = random.normal(0, 1.5, (5000, classes))
    labels = (honest + random.gumbel(size=honest.shape)).argmax(axis=1)
    assert calibrate(30 * honest, labels).sharpness == pytest.approx(1 / 30, rel=0.1)


def test_a_few_right_answers_do_not_make_certainty():
    labels = np.array([0, 0, 0, 1, 1, 1])
    scores = 50.0 * np.eye(2)[labels]
    assert softmax(calibrate(scores, labels).of_scores(scores), axis=1).max() < 0.85


@given(st.lists(st.integers(-3, 3), min_size=4, max_size=30))
def test_auc_agrees_with_scikit_learn_through_ties(odds):
    labels = np.arange(len(odds)) % 2
    scores = np.column_stack([np.zeros(len(odds)), odds])
    assert area_under_curve(scores, labels) == pytest.approx(roc_auc_score(labels, odds))
