"""The spreads of File > Open Sample."""

from functools import partial

from napari.utils.notifications import show_info

from napari_mfish.gui.spread.layer_data import LayerData, spread_layers
from napari_mfish.gui.spread.reader import layers_of
from napari_mfish.gui.work import wait_for
from napari_mfish.samples.adir import NOTICE, fetch_adir
from napari_mfish.samples.spread import built_in_sample


def simulated_spread() -> list[LayerData]:
    sample = wait_for(built_in_sample, "Simulating a spread…")
    return spread_layers(sample.spread, sample.truth)


def _real_spread(key: str) -> list[LayerData]:
    path = wait_for(partial(fetch_adir, key), "Downloading the spread…")
    show_info(f"{NOTICE} They are in {path.parent}.")
    return layers_of(path)


vysis_male = partial(_real_spread, "V1302XY")
vysis_translocation = partial(_real_spread, "V240452")
asi_male = partial(_real_spread, "A0102XY")
psi_male = partial(_real_spread, "P0801XY")
