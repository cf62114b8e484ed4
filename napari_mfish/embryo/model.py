"""A trained annotator, and its file: arrays and a JSON description in a zip, with no pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from napari_mfish.embryo import features
from napari_mfish.embryo.align import Embryo
from napari_mfish.embryo.discriminant import Discriminant
from napari_mfish.embryo.features import FEATURE_SETS, Features
from napari_mfish.embryo.files import SHIPPED, replacing
from napari_mfish.embryo.fingerprints import BYTES, Fingerprints
from napari_mfish.embryo.stages import RANGES, STAGES
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent

FORMAT = 1
SUFFIX = ".embryo-model"
SHIPPED_MODELS = ("default", "paper")
LARGEST_MODEL = 500 * 2**20  # bytes, unpacked


@dataclass(frozen=True, eq=False)
class Term:
    """A term's classifier in one range, the images that had it, and its AUC on genes left out."""

    name: str
    stage_range: str
    classifier: Discriminant
    images: int
    auc: float | None


@dataclass(frozen=True, eq=False)
class Model:
    """The two tiers. `ranges` scores `RANGES`; `stages` scores `STAGES`, if stages were given in training.

    `accuracy` is the share of ranges that were right on genes left out.
    """

    feature_set: str
    basis: Features
    ranges: Discriminant
    stages: Discriminant | None
    terms: tuple[Term, ...]
    accuracy: float | None
    trained_on: Fingerprints
    genes: frozenset[str]

    @property
    def known_ranges(self) -> tuple[str, ...]:
        return tuple(name for name, known in zip(RANGES, self.ranges.known, strict=True) if known)

    def features_of(self, embryos: Sequence[Embryo], progress: Progress = silent) -> Features:
        chosen = FEATURE_SETS[self.feature_set]
        return chosen.project(chosen.measure_all(embryos, progress), self.basis)

    def terms_in(self, stage_range: str) -> list[Term]:
        return [term for term in self.terms if term.stage_range == stage_range]


def save_model(model: Model, path: Path) -> None:
    description = {
        "format": FORMAT,
        "features": model.feature_set,
        "network": _network_checksums(model.feature_set)[-1],
        "accuracy": model.accuracy,
        "genes": sorted(model.genes),
        "terms": [[term.name, term.stage_range, term.images, term.auc] for term in model.terms],
    }
    arrays: dict[str, Any] = {"basis": model.basis, "trained_on": model.trained_on}
    tiers = {"ranges": model.ranges, "stages": model.stages}
    tiers |= {f"term{index}": term.classifier for index, term in enumerate(model.terms)}
    for name, tier in tiers.items():
        if tier is not None:
            arrays |= {f"{name}.{part}": values for part, values in vars(tier).items() if values is not None}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, description=np.bytes_(json.dumps(description)), **arrays)


def load_model(source: str | Path = "default") -> Model:
    """The shipped model `default` or `paper`, or the one in a file."""
    return _shipped(source) if isinstance(source, str) and source in SHIPPED_MODELS else _load(Path(source))


@cache
def _shipped(name: str) -> Model:
    return _load(SHIPPED / f"{name}{SUFFIX}")


def _load(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_MODEL:
                raise InputError(f"larger than {LARGEST_MODEL >> 20} MB.")
        with np.load(path, allow_pickle=False) as arrays:
            return _checked(_model_in(arrays))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: damaged, or not an embryo model.") from error


def _model_in(arrays: Any) -> Model:
    description = json.loads(arrays["description"].item())
    if description["format"] != FORMAT:
        raise InputError(f"a model of format {description['format']}. Update napari-mfish to open it.")
    if description["network"] not in _network_checksums(description["features"]):
        raise InputError("trained on networks that this version lacks. Update napari-mfish to open it.")

    def tier(name: str) -> Discriminant:
        columns, weights, offsets = (arrays[f"{name}.{part}"] for part in ("columns", "weights", "offsets"))
        return Discriminant(columns, weights, offsets, arrays.get(f"{name}.groups"))

    return Model(
        description["features"],
        arrays["basis"],
        tier("ranges"),
        tier("stages") if "stages.weights" in arrays else None,
        tuple(
            Term(name, stage_range, tier(f"term{index}"), images, auc)
            for index, (name, stage_range, images, auc) in enumerate(description["terms"])
        ),
        description["accuracy"],
        arrays["trained_on"].reshape(-1, BYTES),
        frozenset(description["genes"]),
    )


def _checked(model: Model) -> Model:
    """Try every tier once, so that a damaged file fails now and not in the middle of a folder."""
    blank = model.features_of([Embryo.of(np.zeros((32, 80), np.uint8))])
    tiers = [(model.ranges, len(RANGES)), (model.stages, len(STAGES))]
    for tier, classes in tiers + [(term.classifier, 2) for term in model.terms]:
        if tier is not None and not np.isfinite(tier.scores(blank).reshape(classes)).all():
            raise ValueError("a weight is not a number")
    return model


@cache
def _network_checksums(feature_set: str) -> list[str]:
    """Of the first network, the first two, and so on: a model needs only those that it was trained on."""
    if feature_set != features.DEFAULT:
        return [""]
    contents = accumulate(network.read_bytes() for network in features.NETWORKS)
    return [hashlib.sha256(content).hexdigest() for content in contents]
