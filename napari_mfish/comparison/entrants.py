"""The solvers and settings that are compared."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from napari_mfish.errors import InputError
from napari_mfish.settings import DEFAULTS, MIXTURE, SOLVERS, Settings, solver_title
from napari_mfish.sparse.solvers import CODERS

PUBLISHED = tuple(solver for solver in SOLVERS if solver != MIXTURE)
MOST_ENTRANTS = 24
_LARGEST = 99


@dataclass(frozen=True)
class Entrant:
    """None leaves a setting at the solver's default."""

    solver: str
    sparsity: int | None = None
    window: int | None = None

    @property
    def title(self) -> str:
        sparsity, window = f" K={self.sparsity}", f" {self.window}×{self.window}"
        return solver_title(self.solver) + sparsity * bool(self.sparsity) + window * bool(self.window)

    def settings(self, shared: Settings) -> Settings:
        return replace(
            shared, solver=self.solver, sparsity=self.sparsity, window=self.window or DEFAULTS.window
        )


def entrants_of(
    solvers: Iterable[str], sparsities: Sequence[int] = (), windows: Sequence[int] = ()
) -> list[Entrant]:
    """Each solver at each of the settings that it has."""
    if even := [window for window in windows if window % 2 == 0]:
        raise InputError(f"A window's side must be odd, such as 3 or 5, not {even[0]}.")
    entrants = dict.fromkeys(
        Entrant(solver, sparsity, window)
        for solver in (Settings(solver=name).solver_name for name in solvers)
        for sparsity in (sparsities if solver in CODERS and sparsities else [None])
        for window in (windows if solver == "somp" and windows else [None])
    )
    if not 1 <= len(entrants) <= MOST_ENTRANTS:
        raise InputError(f"Choose 1 to {MOST_ENTRANTS} solvers and settings, not {len(entrants)}.")
    return list(entrants)


def numbers_in(text: str) -> list[int]:
    """Of a list as it is typed, such as `1, 2 5`."""
    words = re.findall(r"[^\s,;]+", text)
    if not all(word.isdecimal() and 1 <= int(word[:9]) <= _LARGEST for word in words):
        raise InputError(f"'{text}' should be whole numbers from 1 to {_LARGEST}, such as 1, 2, 5.")
    return list(map(int, words))
