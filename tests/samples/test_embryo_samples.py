import hashlib

import numpy as np
from PIL import Image

from napari_mfish.embryo.images import read_image
from napari_mfish.samples import embryo


def test_a_tissue_is_stained_only_when_asked_for():
    plain, stained = (embryo.simulate_embryo("4-6", terms).astype(int) for terms in ([], ["gap"]))
    assert (plain - stained)[64, 160, 0] > 80
    assert abs((plain - stained)[64, 60, 0]) < 25


def test_real_embryos_are_fetched_and_checked(local_server, tmp_path, monkeypatch):
    picture, name = embryo.simulate_embryo(), next(iter(embryo.REAL_FILES))
    (tmp_path / name).parent.mkdir(parents=True)
    Image.fromarray(picture).save(tmp_path / name)
    monkeypatch.setattr(embryo, "REAL_URL", local_server(tmp_path))
    monkeypatch.setattr(
        embryo, "REAL_FILES", {name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()}
    )
    (file,) = embryo.real_embryo_files()
    assert np.array_equal(read_image(file), picture)
