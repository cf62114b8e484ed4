import pytest

from napari_mfish.embryo.examples import load_training_set
from napari_mfish.samples.embryo import simulate_collection


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """96 simulated embryos, 16 a range."""
    return load_training_set(simulate_collection(tmp_path_factory.mktemp("embryos"), 96))


@pytest.fixture(scope="session")
def other_genes(tmp_path_factory):
    return load_training_set(simulate_collection(tmp_path_factory.mktemp("others"), 48, seed=5))
