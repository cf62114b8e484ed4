import numpy as np
import pytest
import tifffile
from PIL import Image

from napari_mfish.embryo.images import find_images, grey, read_image, resized
from napari_mfish.errors import InputError
from napari_mfish.samples.embryo import simulate_embryo

PICTURE = simulate_embryo("4-6", ["gap"])
WRITERS = {
    "colour.jpe": lambda path: Image.fromarray(PICTURE).save(path, "JPEG", quality=95),
    "cmyk.JPG": lambda path: Image.fromarray(PICTURE).convert("CMYK").save(path, "JPEG", quality=95),
    "colour.bmp": lambda path: Image.fromarray(PICTURE).save(path),
    "palette.png": lambda path: Image.fromarray(PICTURE).quantize(method=Image.Quantize.MEDIANCUT).save(path),
    "grey16.png": lambda path: Image.fromarray(grey(PICTURE).astype(np.uint16) * 257).save(path),
    "transparent.png": lambda path: Image.fromarray(
        np.dstack([PICTURE * (PICTURE < 255).any(2, keepdims=True), (PICTURE < 255).any(2) * np.uint8(255)])
    ).save(path),
    "12bit.tif": lambda path: tifffile.imwrite(path, PICTURE.astype(np.uint16) * 16, compression="lzw"),
    "planar.tiff": lambda path: tifffile.imwrite(path, np.moveaxis(PICTURE, 2, 0), photometric="rgb"),
    "float.tif": lambda path: tifffile.imwrite(path, grey(PICTURE) / np.float32(255)),
    "inverted.tif": lambda path: tifffile.imwrite(path, 255 - grey(PICTURE), photometric="miniswhite"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_picture(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert np.abs(grey(read_image(tmp_path / name)) - grey(PICTURE).astype(int)).mean() < 2


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("missing.png", lambda path: None, "No such file"),
        ("text.png", lambda path: path.write_text("hello"), "not a JPEG"),
        ("empty.tif", lambda path: path.touch(), "not a JPEG"),
        ("tiny.png", lambda path: Image.new("L", (5, 5)).save(path), "too small"),
        ("huge.png", lambda path: Image.new("1", (9000, 9000)).save(path), "80 megapixels"),
        ("stack.tif", lambda path: tifffile.imwrite(path, np.zeros((7, 40, 40), np.uint8)), "one plane"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(name, write, cause, tmp_path):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_image(tmp_path / name)


def test_folders_are_searched_for_visible_images_once(tmp_path):
    for name in ("a.JPE", "notes.txt", "._a.png", "gene/b.tif", ".trash/c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_images([tmp_path, tmp_path / "a.JPE"]) == [tmp_path / "a.JPE", tmp_path / "gene/b.tif"]


@pytest.mark.parametrize("shape", [(901, 1303, 3), (1303, 901)])
def test_a_large_picture_in_strips_is_as_pillow_has_it_whole(shape, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    (whole := Image.fromarray(pixels)).save(tmp_path / "large.bmp")
    assert np.array_equal(read_image(tmp_path / "large.bmp"), pixels)
    assert np.array_equal(grey(pixels), whole.convert("L"))
    assert np.array_equal(resized(pixels, (128, 320)), whole.resize((320, 128), Image.Resampling.BICUBIC))
