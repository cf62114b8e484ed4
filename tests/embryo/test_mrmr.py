import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from napari_mfish.embryo.mrmr import REDUNDANCY_FLOOR, Selector


def plain_mrmr(features, labels, count):
    features = features.astype(float)
    mean, spread = features.mean(axis=0), features.std(axis=0) / 2
    columns = ((features > mean + spread).astype(int) - (features < mean - spread)).T
    relevance = np.array([mutual_info_score(labels, column) for column in columns])
    chosen, scores, redundancy = [], relevance, 0
    for _ in range(count):
        scores[chosen] = -np.inf
        chosen.append(int(np.argmax(scores >= scores.max() - 1e-9)))
        redundancy += np.array([mutual_info_score(columns[chosen[-1]], column) for column in columns])
        scores = relevance / (redundancy / len(chosen) + REDUNDANCY_FLOOR)
    return chosen


@given(st.integers(0, 999), st.sampled_from([9, 63, 64, 65, 200]), st.integers(1, 6))
def test_chooses_as_the_plain_algorithm_does(seed, images, classes):
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=images)
    features = random.normal(size=(images, 12)) + labels[:, None] * random.uniform(0, 1, 12)
    features[:, 3], features[:, 5] = 7, features[:, 4]  # a constant, and a copy
    features = features.astype(np.float32)
    assert Selector(features).select(labels, 5).tolist() == plain_mrmr(features, labels, 5)


def test_prefers_a_new_cue_to_a_copy_of_the_best():
    random = np.random.default_rng(0)
    strong, weak = random.normal(size=(2, 2000))
    features = np.column_stack([strong, strong, weak])
    assert Selector(features).select(2 * strong + weak > 0, 2).tolist() == [0, 2]


def test_asking_for_more_than_there_are_gives_each_once():
    features = np.random.default_rng(0).normal(size=(30, 4))
    assert sorted(Selector(features).select(np.arange(30) % 2, 20)) == [0, 1, 2, 3]
