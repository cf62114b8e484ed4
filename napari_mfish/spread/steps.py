"""The steps up to the solver, each worked out when it is first needed."""

from copy import copy
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent, within
from napari_mfish.settings import MIXTURE, Settings
from napari_mfish.spread import published
from napari_mfish.spread.correction import Planes, correct_planes
from napari_mfish.spread.diagnosis import diagnose, recognise_kit
from napari_mfish.spread.framing import Framing
from napari_mfish.spread.genome import HUMAN, ChromosomeClass, genome
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import find_kit, known_kits
from napari_mfish.spread.mask import Mask, chromosome_mask, confine, resize_mask
from napari_mfish.spread.network import Maps, read_planes
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.scale import Plane, blur
from napari_mfish.spread.solving import Problem, Solved, solve_mixture, solve_sparse
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.survey import Survey, trustworthy_classes
from napari_mfish.spread.tidy import NO_PICK
from napari_mfish.spread.training import Labels, Samples, classes_only, draw_training

T = TypeVar("T", bound=np.generic)


class Steps:
    """One spread under one choice of settings. The arguments are those of `analyse`."""

    def __init__(
        self,
        spread: Spread,
        settings: Settings,
        *,
        region: Mask | None = None,
        mask: Mask | None = None,
        training: Labels | None = None,
        picks: Labels | None = None,
        progress: Progress = silent,
    ) -> None:
        spread.check_planes()
        given = {"region": region, "mask": mask, "training pixels": training, "picked pixels": picks}
        for name, image in given.items():
            if image is not None and image.shape != spread.shape:
                sizes = (" × ".join(map(str, shape[::-1])) for shape in (image.shape, spread.shape))
                raise InputError(
                    "the image of the {} is {} pixels, but the spread is {}.".format(name, *sizes)
                )
        self.spread, self.settings, self._progress = spread, settings, progress
        self._region, self._mask = region, mask
        self._given_training = None if training is None else classes_only(training)
        self.picks = np.zeros(spread.shape, np.uint8) if picks is None else classes_only(picks)

    @cached_property
    def planes(self) -> Planes:
        self._progress(0, "Correcting the planes")
        return correct_planes(self.spread, shifts=self.settings.shifts)

    @cached_property
    def maps(self) -> Maps:
        planes = self.planes
        self._progress(0.25, "Finding the chromosomes")
        return read_planes(planes)

    @cached_property
    def found_mask(self) -> Mask:
        if self.settings.paper:
            return self._confined(published.dapi_mask(self.spread.dapi))
        return self._confined(chromosome_mask(self.planes, self.maps))

    @cached_property
    def mask(self) -> Mask:
        return self.found_mask if self._mask is None else self._confined(self._mask > 0)

    @cached_property
    def outline(self) -> Mask:
        """The mask on the working grid."""
        return resize_mask(self.mask, self.planes.shape)

    @cached_property
    def pixels(self) -> Pixels:
        return Pixels.under(self.outline, self.planes, self.maps)

    @cached_property
    def framing(self) -> Framing:
        return Framing.of(self.pixels, self.mask)

    @cached_property
    def kits(self) -> list[Kit]:
        """Those that the spread may have been painted with."""
        return [find_kit(self.settings.kit)] if self.settings.kit else list(known_kits().values())

    @cached_property
    def _recognised(self) -> tuple[Survey, list[str]]:
        pixels = self.pixels
        self._progress(0.6, "Matching the kit")
        return recognise_kit(pixels, self.spread.fluors, self.kits)

    @property
    def survey(self) -> Survey:
        return self._recognised[0]

    @property
    def doubts(self) -> list[str]:
        """Reasons for a person to check the choice of kit."""
        return self._recognised[1] if self.kit else []

    @cached_property
    def kit(self) -> Kit | None:
        """None where training pixels stand in for it."""
        fitting = any(kit.arranged(self.spread.fluors) for kit in self.kits)
        needless = self._given_training is not None and (self.settings.paper or not fitting)
        return None if needless and not self.settings.kit else self.survey.kit

    @cached_property
    def problems(self) -> tuple[str, ...]:
        # A kit that was recognised has been weighed against the others already.
        others = known_kits().values() if self.settings.kit else ()
        return tuple(diagnose(self.survey, self.pixels, self.spread.fluors, others)) if self.kit else ()

    @cached_property
    def species(self) -> tuple[ChromosomeClass, ...]:
        if self.kit:
            return self.kit.chromosomes
        last = int(self.training.max())
        return HUMAN if last <= len(HUMAN) else genome(last - 2)

    @property
    def shifts(self) -> dict[str, tuple[float, float]]:
        if self.settings.paper:
            return {}
        return {
            fluor: (y, x)
            for fluor, (y, x) in zip(self.spread.fluors, self.planes.shifts.round(2).tolist(), strict=True)
        }

    @cached_property
    def training(self) -> Labels:
        """The training pixels that were given or else automatic ones, overruled by the user's picks."""
        training = self._given_training
        if training is None:
            trusted = self.framing.image(trustworthy_classes(self.survey, self.pixels))
            training = draw_training(trusted, self.settings.samples, self.settings.seed)
        return np.where(self.picks, self.picks, training)

    @cached_property
    def problem(self) -> Problem:
        return self.problem_with(self.training)

    def problem_with(self, training: Labels) -> Problem:
        samples, (features, mask) = Samples.of(training), self._features
        if not len(samples.labels):
            raise InputError("there are no training pixels.")
        return Problem(
            features, mask, samples.values(features, self.spread.shape), self._kinds_of(samples.labels)
        )

    def using(self, settings: Settings) -> "Steps":
        """For another solver. What has been worked out so far is shared."""
        other = copy(self)
        other.settings, other._progress = settings, silent
        return other

    def solve(self) -> Solved:
        classes = len(self.species)
        if self.settings.solver_name != MIXTURE:
            return solve_sparse(self.problem, classes, self.settings, within(self._progress, 0.8, 1))
        samples = Samples.of(self.training)
        if not len(samples.labels) and not self.kit:
            raise InputError("there are no training pixels.")
        colours = samples.values(self.maps.colours, self.spread.shape)
        return solve_mixture(self.pixels, colours, self._kinds_of(samples.labels), classes, self.kit)

    @cached_property
    def _features(self) -> tuple[Plane, Mask]:
        if self.settings.paper:
            return published.normalise(self.spread.paints, self.mask), self.mask
        return np.stack([blur(paint, 1.2) for paint in self.planes.paints]), self.pixels.mask

    @property
    def picked_kinds(self) -> NDArray[np.intp]:
        """The class that the user chose for each of the `pixels`, or `NO_PICK`."""
        kinds = np.full(len(self.pixels), NO_PICK)
        labels = self.picks[tuple(self.framing.places.T)]
        kinds[self.framing.rows[labels > 0]] = self._kinds_of(labels[labels > 0])
        return kinds

    def labels_of(self, kinds: NDArray[np.intp]) -> Labels:
        return np.array([kind.label for kind in self.species], np.uint8)[kinds]

    def image(self, values: NDArray[T]) -> NDArray[T]:
        """A solver's `values`, one for each pixel that it was given, in the spread's frame."""
        if not self.settings.paper:
            return self.framing.image(values)
        image = np.zeros(self.spread.shape, values.dtype)
        image[self.mask] = values
        return image

    def _confined(self, mask: Mask) -> Mask:
        return mask if self._region is None else confine(mask, self._region > 0)

    def _kinds_of(self, labels: Labels) -> NDArray[np.intp]:
        known = [kind.label for kind in self.species]
        if strange := np.setdiff1d(labels, known).tolist():
            raise InputError(f"the training pixels have the label {strange[0]}, which is no chromosome's.")
        return np.searchsorted(known, labels)
