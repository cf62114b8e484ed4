import numpy as np
import pytest

from napari_mfish import Settings, analyse, read_spread
from napari_mfish.karyotype.case import Case
from napari_mfish.samples.spread import Piece, simulate_spread
from napari_mfish.spread.kit_table import built_in_kits
from napari_mfish.spread.origins import Swatches, origin_odds
from napari_mfish.spread.segments import likeliest_host
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.tidy import tidy


def male_without(*lost):
    names = [*map(str, range(1, 23))] * 2 + ["X", "Y"]
    for name in lost:
        names.remove(name)
    return names


@pytest.mark.parametrize("seed", range(3))
def test_a_thin_band_that_only_lacks_fluors_is_found(seed):
    """In the ASI kit, 8 has one of 11's three fluors."""
    inserted = [Piece("11", 0, 0.65), Piece("8", 0.6, 0.7, widths=0.5), Piece("11", 0.65, 1)]
    derivative = [Piece("1", 0, 0.7), Piece("2", 0.7, 1)]
    karyotype = [*male_without("1", "11"), inserted, derivative]
    result = analyse(simulate_spread(built_in_kits()["ASI"], karyotype, seed=seed).spread)
    assert (11, 8, 11) in {chromosome.origins for chromosome in result.chromosomes}


def test_a_chromosome_is_read_alike_whatever_is_read_beside_it(sample):
    steps = Steps(sample.spread, Settings())
    evidence = steps.solve().evidence
    profiles = [
        one.profile for one in tidy(steps.pixels, evidence, steps.species, steps.picked_kinds).chromosomes
    ]
    swatches = Swatches.of(steps.pixels, evidence.argmax(axis=1), len(steps.species))

    def read(some):
        return origin_odds(some, list(map(likeliest_host, some)), swatches, steps.species)

    for profile, together in zip(profiles, read(profiles), strict=True):
        np.testing.assert_allclose(read([profile])[0], together, atol=1e-3)


def test_a_real_case_pools_a_thin_insertion_and_a_short_tip(real_data):
    files = sorted((real_data / "adir").glob("A2[02]*/*D.tif"))
    case = Case({file.stem: analyse(read_spread(file)).cell for file in files})
    assert {"ins(11;8)", "t(5;16)"} <= {str(one.change) for one in case.recurrences if one.clonal}


def test_a_small_derivative_is_not_named_for_its_lesser_part_alone(real_data):
    """On V29 it is mostly 11, but has the size of a 20 and an end in 20's colour."""
    files = sorted((real_data / "adir").glob("V29*/V291[1235]*D.tif"))
    origins = [[set(c.origins) for c in analyse(read_spread(file)).chromosomes] for file in files]
    assert sum({11, 20} in cell for cell in origins) >= 3
