"""Which way a cut-out faces, whether it is seen from the side, and whether it is an embryo at all."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy.special import expit, log_softmax, softmax

from napari_mfish.embryo.files import SHIPPED
from napari_mfish.embryo.images import Pixels, network_input
from napari_mfish.networks import run_network

NETWORK = SHIPPED / "pose.onnx"


class Flip(Enum):
    """A mirroring. Doing two is the exclusive or of their values."""

    NONE = 0
    UP_DOWN = 1
    LEFT_RIGHT = 2
    BOTH = 3

    def then(self, other: "Flip") -> "Flip":
        return Flip(self.value ^ other.value)

    def of(self, pixels: Pixels) -> Pixels:
        axes = tuple(axis for axis in (0, 1) if self.value >> axis & 1)
        return np.ascontiguousarray(np.flip(pixels, axes))


@dataclass(frozen=True)
class Pose:
    """`needs` holds, for each `Flip`, the probability that it puts anterior left and dorsal up."""

    needs: tuple[float, ...]
    not_lateral: float
    not_embryo: float

    @property
    def likeliest(self) -> Flip:
        return Flip(int(np.argmax(self.needs)))


def judge_pose(small: Pixels, *, glance_first: bool = False) -> Pose:
    """Judge a 32 × 80 grey cut-out from all four mirror images.

    With `glance_first`, one that is plainly a lateral embryo the right way round is looked at only once.
    """
    if glance_first:
        glance = _judge(small, [Flip.NONE])
        if glance.needs[0] > 0.5 and max(glance.not_lateral, glance.not_embryo) < 0.02:
            return glance
    return _judge(small, list(Flip))


def _judge(small: Pixels, shown: list[Flip]) -> Pose:
    (logits,) = run_network(NETWORK, network_input(flip.of(small) for flip in shown))
    facing = log_softmax(logits[:, :4], axis=1)
    votes = [[facing[row, seen.then(need).value] for need in Flip] for row, seen in enumerate(shown)]
    not_lateral, not_embryo = expit(logits[:, 4:].mean(axis=0)).tolist()
    return Pose(tuple(softmax(np.mean(votes, axis=0)).tolist()), not_lateral, not_embryo)
