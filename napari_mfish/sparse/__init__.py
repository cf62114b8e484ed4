"""Sparse-representation and fuzzy classifiers on plain arrays."""

from napari_mfish.sparse.classify import Classification, classify_pixels
from napari_mfish.sparse.solvers import SOLVERS
from napari_mfish.sparse.training import train_dictionary

__all__ = ["SOLVERS", "Classification", "classify_pixels", "train_dictionary"]
