import numpy as np
import pytest

from napari_mfish import InputError, Settings, analyse
from napari_mfish.comparison.entrants import PUBLISHED, entrants_of, numbers_in
from napari_mfish.comparison.scores import Confusion, correct_ratio, judged_pixels, majority
from napari_mfish.comparison.trial import account_for, run_trial
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.spread.genome import HUMAN
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import draw_training


@pytest.fixture(scope="module", params=[True, False], ids=["paper", "corrected"])
def outputs(request, sample):
    steps = Steps(sample.spread, Settings(paper=request.param), training=draw_training(sample.truth, 20, 0))
    others = entrants_of(["somp"], [2], [5]) + ([] if request.param else entrants_of(["mixture"]))
    return run_trial(steps, entrants_of(PUBLISHED) + others)


def test_an_output_is_what_that_solver_gives_alone(outputs, sample):
    steps = outputs[2].steps
    alone = analyse(
        sample.spread, Settings(solver="omp", paper=steps.settings.paper, tidy=False), training=steps.training
    )
    assert np.array_equal(outputs[2].labels, alone.labels)
    assert len({output.labels.tobytes() for output in outputs}) == len(outputs)


def test_the_account_of_a_pixel_leads_to_its_label(outputs, sample):
    points = np.random.default_rng(0).choice(np.argwhere(outputs[0].steps.mask & (sample.truth > 0)), 12)
    for output in outputs:
        assert account_for(output, (0, 0)) is None
        problem, kept = output.steps.problem, output.solved.kept
        atoms = Dictionary.of(problem.samples[kept], problem.kinds[kept]).atoms
        for y, x in points:
            account = account_for(output, (y, x))
            explanation = account.explanation
            assert account.classes[explanation.residuals.argmin()] == account.label == output.labels[y, x]
            if output.entrant.solver in ("homotopy", "omp"):
                assert explanation.coefficients @ atoms[explanation.atoms] == pytest.approx(
                    account.values, abs=1e-4
                )
            if explanation.path:
                assert [explanation.path[atom][-1] for atom in explanation.atoms] == list(
                    explanation.coefficients
                )
                assert not any(line[0] for line in explanation.path.values())
            assert (explanation.window is not None) == (output.entrant.solver == "somp")


def test_scores_leave_out_crossings_and_training_pixels():
    truth, labels = np.array([[1, 1, 1, 2, 2, 255, 0]], np.uint8), np.array([[1, 2, 9, 2, 0, 1, 1]], np.uint8)
    training = np.array([[0, 0, 1, 0, 0, 0, 0]], np.uint8)
    confusion = Confusion.of(labels, truth, judged_pixels(truth, training), HUMAN)
    assert correct_ratio(labels, truth, leave_out=training) == 0.5
    assert np.argwhere(confusion.counts).tolist() == [[0, 0], [0, 1], [1, 1], [1, 24]]
    assert confusion.by_class[:3] == pytest.approx([0.5, 0.5, np.nan], nan_ok=True)
    assert np.array_equal(majority([training, labels, labels]), labels)


def test_entrants_take_only_the_settings_that_they_have():
    entrants = entrants_of(["OMP", "somp", "fcm"], numbers_in("1, 2"), numbers_in("5"))
    assert [entrant.title for entrant in entrants] == [
        "OMP K=1",
        "OMP K=2",
        "SOMP K=1 5×5",
        "SOMP K=2 5×5",
        "FCM",
    ]
    for bad in (lambda: numbers_in("1-3"), lambda: entrants_of(["somp"], [], [4]), lambda: entrants_of([])):
        with pytest.raises(InputError):
            bad()
