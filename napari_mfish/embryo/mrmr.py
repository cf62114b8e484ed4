"""Minimum-redundancy maximum-relevance selection by mutual-information quotient (Peng et al. 2005).

Each feature is cut into three states, at half a standard deviation either side of its mean. A state is
kept as one bit an image, so a cell of a joint histogram is an AND and a bit count for every 64 images.
"""

import numpy as np
from numpy.typing import NDArray

from napari_mfish.compiled import kernel

# Added to the quotient's divisor. Without it, noise wins by being redundant with nothing.
REDUNDANCY_FLOOR = 0.01  # nats
_TIE = 1e-9  # scores this close differ by rounding alone, and the first feature wins


class Selector:
    """Selects among the columns of `features`, (image, feature), for any number of labellings.

    Examples
    --------
    >>> features = np.random.default_rng(0).normal(size=(200, 30))
    >>> int(Selector(features).select(features[:, 7] > 0, 3)[0])
    7
    """

    def __init__(self, features: NDArray[np.floating]) -> None:
        self._images = len(features)
        self._bits = _pack_states(np.ascontiguousarray(features, np.float32))  # (low or high, word, feature)
        self._counts = np.bitwise_count(self._bits).sum(axis=1, dtype=np.int64)
        counts = np.arange(self._images + 1, dtype=np.float64)
        self._n_log_n = counts * np.log(np.maximum(counts, 1))

    def select(self, labels: NDArray[np.integer] | NDArray[np.bool_], count: int) -> NDArray[np.intp]:
        """The indices of the `count` best features, in the order chosen."""
        padded = np.zeros((len(np.unique(labels)) - 1, 64 * self._bits.shape[1]), bool)
        padded[:, : self._images] = np.unique(labels)[1:, None] == labels
        relevance = self._information(np.packbits(padded, axis=1, bitorder="little").view("<u8"))
        redundancy = np.zeros_like(relevance)
        chosen = [_first_best(relevance)]
        while len(chosen) < min(count, len(relevance)):
            redundancy += self._information(np.ascontiguousarray(self._bits[:, :, chosen[-1]]))
            quotient = relevance / (redundancy / len(chosen) + REDUNDANCY_FLOOR)
            quotient[chosen] = -np.inf
            chosen.append(_first_best(quotient))
        return np.array(chosen)

    def _information(self, states: NDArray[np.uint64]) -> NDArray[np.float64]:
        """Each feature's mutual information with a variable, given the bits of all its states but one."""
        sizes = np.bitwise_count(states).sum(axis=1, dtype=np.int64)
        return _mutual_information(self._bits, self._counts, states, sizes, self._n_log_n)


def _first_best(scores: NDArray[np.float64]) -> int:
    return int(np.argmax(scores >= scores.max() - _TIE))


@kernel
def _pack_states(features: NDArray[np.float32]) -> NDArray[np.uint64]:
    images, width = features.shape
    total, squares = np.zeros(width), np.zeros(width)
    for image in range(images):
        for feature in range(width):
            # Measured from the first image, so that a large mean does not swamp a small spread.
            value = np.float64(features[image, feature]) - np.float64(features[0, feature])
            total[feature] += value
            squares[feature] += value * value
    spread = 0.5 * np.sqrt(np.maximum(squares / images - (total / images) ** 2, 0))
    mean = total / images + features[0]
    low, high = mean - spread, mean + spread
    bits = np.zeros((2, (images + 63) // 64, width), np.uint64)
    for image in range(images):
        row, shift = features[image], np.uint64(image % 64)
        lows, highs = bits[0, image // 64], bits[1, image // 64]
        for feature in range(width):
            lows[feature] |= np.uint64(row[feature] < low[feature]) << shift
            highs[feature] |= np.uint64(row[feature] > high[feature]) << shift
    return bits


@kernel
def _ones(word: np.uint64) -> np.int64:
    """The compiler knows this idiom, and emits the processor's own bit count."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _mutual_information(
    bits: NDArray[np.uint64],
    counts: NDArray[np.int64],
    states: NDArray[np.uint64],
    sizes: NDArray[np.int64],
    n_log_n: NDArray[np.float64],
) -> NDArray[np.float64]:
    images, width = len(n_log_n) - 1, bits.shape[2]
    information = np.zeros(width)
    rest = counts.copy()  # the low and high images that fall in the state that has no bits
    for state in range(len(states) + 1):
        if state < len(states):
            size, joint = sizes[state], np.zeros((2, width), np.int64)
            for side in range(2):
                cells = joint[side]
                for word in range(bits.shape[1]):
                    row, mask = bits[side, word], states[state, word]
                    for feature in range(width):
                        cells[feature] += _ones(row[feature] & mask)
            rest -= joint
        else:
            size, joint = images - sizes.sum(), rest
        for feature in range(width):
            low, high = joint[0, feature], joint[1, feature]
            information[feature] += n_log_n[low] + n_log_n[high] + n_log_n[size - low - high] - n_log_n[size]
    for feature in range(width):
        low, high = counts[0, feature], counts[1, feature]
        information[feature] += n_log_n[images] - n_log_n[low] - n_log_n[high] - n_log_n[images - low - high]
    return information / images
