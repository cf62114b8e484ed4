from dataclasses import replace

import numpy as np
import pytest

from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.evaluation import cross_validate, score_model
from napari_mfish.embryo.examples import TrainingSet
from napari_mfish.embryo.features import PAPER
from napari_mfish.embryo.images import resized
from napari_mfish.embryo.pairs import pair_questions, score_pair
from napari_mfish.embryo.questions import Question, gene_folds
from napari_mfish.embryo.training import train
from napari_mfish.errors import InputError


def test_a_gene_and_copies_of_an_image_stay_in_one_fold(simulated):
    copy = replace(simulated.examples[0], gene="")
    training = TrainingSet((*simulated.examples, copy), (*simulated.embryos, simulated.embryos[0]))
    folds = gene_folds(training, 5)
    assert np.array_equal(folds[:-1:2], folds[1::2])
    assert folds[-1] == folds[0]
    assert len(set(folds)) == 5


@pytest.mark.parametrize("features", [PAPER, "eigen-mrmr"])
def test_random_labels_score_at_chance(features, simulated):
    """Selecting 20 of 5,050 features outside the folds would score these far above chance."""
    order = np.random.default_rng(0).permutation(96)
    shuffled = replace(simulated, embryos=tuple(simulated.embryos[index] for index in order))
    evaluation = cross_validate(shuffled, features)
    assert evaluation.range_accuracy < 0.3
    assert evaluation.term_auc < 0.62


def test_leaving_one_gene_out_scores_every_image(other_genes):
    evaluation = cross_validate(other_genes, "network", folds=None, fewest=3)
    assert evaluation.confusion.sum(axis=1).tolist() == [8] * 6
    assert evaluation.range_accuracy > 0.8
    assert evaluation.term_auc > 0.8


def test_a_model_is_not_scored_on_its_training_images_however_disguised(simulated, other_genes):
    model = train(simulated, features=PAPER)
    disguised = TrainingSet(
        tuple(replace(one, gene="") for one in simulated.examples),
        tuple(Embryo.of(resized(one.small, (64, 160))) for one in simulated.embryos),
    )
    with pytest.raises(InputError, match="Refusing"):
        score_model(disguised, model, "mine")
    mixed = TrainingSet(
        other_genes.examples + disguised.examples[:4], other_genes.embryos + disguised.embryos[:4]
    )
    evaluation = score_model(mixed, model, "mine")
    assert (evaluation.left_out, evaluation.confusion.sum()) == (4, 48)


def test_pairs_are_chosen_and_scored_as_in_the_paper():
    rows = np.arange(40)
    labels = {"a": rows < 20, "b": (rows >= 18) & (rows < 28), "c": (rows >= 26) & (rows < 34)}
    exclusive, overlapping = pair_questions(Question(rows, 2, {k: v * 1 for k, v in labels.items()}, "4-6"))
    assert (list(exclusive.labels), list(overlapping.labels)) == (["a", "c"], ["a", "b"])
    always_a = {"a": np.tile([0, 1], (28, 1)), "c": np.tile([1, 0], (28, 1))}
    score = score_pair(exclusive, always_a)
    assert (score.kind, score.images, score.rs, score.ra) == ("mutually exclusive", (20, 8), 0, 20 / 28)
