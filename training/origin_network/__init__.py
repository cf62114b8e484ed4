"""Fitting the network of `napari_mfish.spread.origins`."""
