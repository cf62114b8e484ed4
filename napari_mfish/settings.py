"""The choices of an analysis. The viewer, the command line and Python share these defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from napari_mfish.errors import InputError

MIXTURE = "mixture"
SOLVERS = (MIXTURE, "homotopy", "lars", "omp", "somp", "fcm", "afcm")


def solver_title(name: str) -> str:
    return name.capitalize() if len(name) > 4 else name.upper()


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the user can choose.

    Attributes
    ----------
    kit
        The name of a known kit, or the path of a kit table. None recognises it from the channels.
    solver
        One of `SOLVERS`. None is the most accurate: `mixture`, or `somp` in the papers' pipeline.
    sparsity, window
        The most atoms for one pixel, None being the solver's own default; and the side of SOMP's window.
    samples
        How many training pixels are drawn from each class.
    prune
        Whether the training pixels of the papers' solvers are pruned as published.
    tidy
        Whether pixels are gathered into chromosomes and segments. The karyotype needs that.
    paper
        Run the papers' pipeline: their mask and normalisation, with no correction and no tidying.
    shifts
        By fluor, the rows and columns by which its plane lies off DAPI, in place of those measured.
    """

    kit: str | None = None
    solver: str | None = None
    sparsity: int | None = None
    window: int = 3
    samples: int = 20
    prune: bool = True
    tidy: bool = True
    paper: bool = False
    seed: int = 0
    shifts: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.solver_name not in SOLVERS:
            raise InputError(f"There is no solver called '{self.solver}'. Choose from {', '.join(SOLVERS)}.")
        if self.paper and self.solver_name == MIXTURE:
            raise InputError("The mixture solver is not in the papers. Choose another for their pipeline.")
        if self.samples < 1 or self.seed < 0:
            raise InputError("The number of samples must be at least 1, and the seed at least 0.")

    @property
    def solver_name(self) -> str:
        return self.solver.lower() if self.solver else "somp" if self.paper else MIXTURE


DEFAULTS = Settings()
