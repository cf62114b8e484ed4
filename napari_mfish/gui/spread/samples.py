"""The spreads of File > Open Sample."""

from functools import partial

from napari.utils.notifications import show_info

from napari_mfish.gui.arrivals import paced
from napari_mfish.gui.layer_tuples import LayerData
from napari_mfish.gui.runner import wait_for
from napari_mfish.gui.spread.file_layers import layers_of
from napari_mfish.gui.spread.layer_data import spread_layers
from napari_mfish.samples.adir import NOTICE, fetch_adir
from napari_mfish.samples.spread import built_in_sample


def simulated_spread() -> list[LayerData]:
    def simulate() -> list[LayerData]:
        sample = built_in_sample()
        return spread_layers(sample.spread, sample.truth)

    return paced(wait_for(simulate, "Simulating a spread…"))


def _real_spread(key: str) -> list[LayerData]:
    path = wait_for(partial(fetch_adir, key), "Downloading the spread…")
    show_info(f"{NOTICE} They are in {path.parent}.")
    return paced(wait_for(partial(layers_of, path), "Reading the spread…"))


vysis_male = partial(_real_spread, "V1302XY")
vysis_translocation = partial(_real_spread, "V240452")
asi_male = partial(_real_spread, "A0102XY")
psi_male = partial(_real_spread, "P0801XY")
