import numpy as np
import pytest
import tifffile

from napari_mfish import InputError, read_labels, read_spread
from napari_mfish.io.images import find_spreads, is_spread


def same_planes(read, spread):
    return np.array_equal(read.dapi, spread.dapi) and np.array_equal(read.paints, spread.paints)


@pytest.mark.parametrize("letter", "DAFK")
def test_any_plane_opens_its_set(sample, save_planes, tmp_path, letter):
    spread = read_spread(save_planes(sample, tmp_path).with_stem(f"cell{letter}"))
    assert (spread.name, spread.fluors, len(spread.sources)) == ("cell", sample.spread.fluors, 6)
    assert same_planes(spread, sample.spread)


@pytest.mark.parametrize("form", ["ome", "imagej", "unnamed", "channels last"])
def test_a_multichannel_tiff_opens(sample, tmp_path, form):
    stack, names = np.stack([*sample.spread.paints, sample.spread.dapi]), [*sample.spread.fluors, "dapi"]
    options = {
        "ome": {"ome": True, "metadata": {"axes": "CYX", "Channel": {"Name": names}}},
        "imagej": {"imagej": True, "metadata": {"axes": "CYX", "Labels": names}},
        "unnamed": {},
        "channels last": {"photometric": "minisblack", "planarconfig": "contig"},
    }[form]
    tifffile.imwrite(
        tmp_path / "cell3.tif", np.moveaxis(stack, 0, -1) if form == "channels last" else stack, **options
    )
    spread = read_spread(tmp_path / "cell3.tif")
    assert is_spread(tmp_path / "cell3.tif")
    assert spread.name == "cell3"
    assert same_planes(spread, sample.spread)
    assert (spread.fluors == sample.spread.fluors) == (form in ("ome", "imagej"))


def test_each_spread_in_a_tree_is_found_once(sample, save_planes, tmp_path):
    for folder in ("a", "b"):
        save_planes(sample, tmp_path / folder)
    (tmp_path / "a" / "._cellD.tif").write_text("a Mac's")
    for number in (3, 5, 6):
        tifffile.imwrite(tmp_path / f"stack{number}.tif", np.zeros((6, 70, 70), np.uint8))
    assert len(find_spreads([tmp_path, tmp_path / "a" / "cellG.tif"])) == 5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(b""), "not a readable TIFF"),
        (lambda file: file.write_bytes(file.read_bytes()[:5000]), "not a readable TIFF"),
        (lambda file: tifffile.imwrite(file, np.zeros((80, 90), np.uint8)), "its size differs"),
        (
            lambda file: tifffile.imwrite(file, shape=(20_000, 20_000), dtype=np.uint8),
            "larger than 100 megapixels",
        ),
    ],
)
def test_a_bad_plane_is_named(sample, save_planes, tmp_path, damage, message):
    dapi = save_planes(sample, tmp_path)
    damage(tmp_path / "cellG.tif")
    with pytest.raises(InputError, match=rf"cellG\.tif: {message}"):
        read_spread(dapi)


def test_what_is_no_spread_or_no_label_image_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "photo.tif", np.full((70, 70), 0.5))
    assert not is_spread(tmp_path / "photo.tif")
    with pytest.raises(InputError, match="found 1 plane"):
        read_spread(tmp_path / "photo.tif")
    with pytest.raises(InputError, match="not a label image"):
        read_labels(tmp_path / "photo.tif")
    with pytest.raises(InputError, match="No such file"):
        read_spread(tmp_path / "missing.tif")
