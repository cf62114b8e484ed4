"""The solvers' names and defaults."""

from functools import partial
from numbers import Integral
from typing import Protocol

from napari_mfish.errors import InputError
from napari_mfish.sparse.arrays import Floats, Indices
from napari_mfish.sparse.codes import Code
from napari_mfish.sparse.greedy import code_greedily
from napari_mfish.sparse.path import code_along_path


class Coder(Protocol):
    """Writes each signal as a sum of at most `sparsity` unit atoms, none of them its `barred` one."""

    def __call__(
        self, signals: Floats, atoms: Floats, sparsity: int, barred: Indices | None = None
    ) -> Code: ...


CODERS: dict[str, Coder] = {
    "homotopy": partial(code_along_path, drop=True),
    "lars": partial(code_along_path, drop=False),
    "omp": code_greedily,
    "somp": code_greedily,
}
SOLVERS = (*CODERS, "fcm", "afcm")


def checked_sparsity(solver: str, sparsity: int | None, channels: int) -> int:
    """The most atoms that `solver` may use for one signal. More than `channels` are never independent."""
    if solver not in SOLVERS:
        raise InputError(f"There is no solver called {solver!r}. Choose from {', '.join(SOLVERS)}.")
    if sparsity is None:
        # With as many atoms as channels any choice fits any window, and SOMP's accuracy collapses.
        return 1 if solver == "somp" else channels
    if not isinstance(sparsity, Integral) or sparsity < 1:
        raise InputError(f"The sparsity must be a whole number of at least 1, not {sparsity!r}.")
    return min(int(sparsity), channels)
