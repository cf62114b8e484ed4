"""Every form in which a lab may have a spread, written from the simulated one."""

import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from pylibCZIrw import czi

from napari_mfish import InputError, analyse, read_labels, read_spread
from napari_mfish.errors import UnclearChannels
from napari_mfish.io.finding import find_spreads, is_spread
from napari_mfish.io.formats import open_scenes
from napari_mfish.io.images import read_source

NAMES = ["Far Red", "SpGreen", "dapi", "spectrum aqua", "Sp. Gold", "Ch2-SpectrumRed"]
ORDER = [5, 2, 0, 1, 3, 4]
PIXEL = 0.11


@pytest.fixture
def stack(sample):
    """DAPI, and the paints in the kit's order."""
    return np.stack([sample.spread.dapi, *sample.spread.paints])


def same_planes(read, spread):
    return np.array_equal(read.dapi, spread.dapi) and np.array_equal(read.paints, spread.paints)


def slices(stack):
    """(z, channel, y, x), whose brightest is the `stack`."""
    odd = np.indices(stack.shape).sum(axis=0) % 2 == 1
    return np.stack([stack * odd, stack // 2, stack * ~odd])


def ome(path, data, axes, names=NAMES, **options):
    told = {"axes": axes, "Channel": {"Name": names}, "PhysicalSizeX": PIXEL, "PhysicalSizeY": PIXEL}
    tifffile.imwrite(path, data, ome=True, photometric="minisblack", metadata=told, **options)


def imagej(path, data, axes):
    told = {"axes": axes, "Labels": NAMES * (data[..., 0, 0].size // 6), "unit": "um"}
    tifffile.imwrite(path, data, imagej=True, resolution=(1 / PIXEL,) * 2, metadata=told)


def zeiss(path, scenes):
    """`scenes` (scene, t, z, channel, y, x)."""
    with czi.create_czi(str(path)) as file:
        for scene, time, depth, channel in np.ndindex(scenes.shape[:4]):
            place = {"plane": {"T": time, "Z": depth, "C": channel}, "location": (700 * scene - 50, -20)}
            file.write(scenes[scene, time, depth, channel][..., None], scene=scene, **place)
        file.write_metadata(channel_names=dict(enumerate(NAMES)), scale_x=PIXEL * 1e-6, scale_y=PIXEL * 1e-6)


def leica(path, images):
    """A project of (channel, y, x) images that all have one name, as a widefield microscope writes it."""

    def text(words):
        return struct.pack("<BI", 0x2A, len(words)) + words.encode("utf-16-le")

    def element(index, image):
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="8" Min="0" Max="255"'
            ' Unit="" LUTName="Red"'
            f' NameOfMeasuredQuantity="" IsLUTInverted="0" BytesInc="{c * image[0].size}" BitInc="0"/>'
            for c in range(len(image))
        )
        axes = "".join(
            f'<DimensionDescription DimID="{axis}" NumberOfElements="{size}" Origin="0" Unit="m" BitInc="0"'
            f' Length="{(size - 1) * PIXEL * 1e-6}" BytesInc="{step}"/>'
            for axis, size, step in ((1, image.shape[2], 1), (2, image.shape[1], image.shape[2]))
        )
        cubes = "".join(f'<WideFieldChannelInfo UserDefName="{name}"/>' for name in NAMES)
        return (
            f'<Element Name="Image" UniqueID="{index}"><Data><Image><ImageDescription>'
            f"<Channels>{channels}</Channels>"
            f"<Dimensions>{axes}</Dimensions></ImageDescription><Attachment><ATLCameraSettingDefinition>{cubes}"
            f'</ATLCameraSettingDefinition></Attachment></Image></Data><Memory Size="{image.size}"'
            f' MemoryBlockID="MemBlock_{index}"/></Element>'
        )

    children = "".join(element(*entry) for entry in enumerate(images))
    header = text(
        f'<LMSDataContainerHeader Version="2"><Element Name="p">'
        f"<Children>{children}</Children></Element></LMSDataContainerHeader>"
    )
    blocks = [struct.pack("<II", 0x70, len(header)) + header]
    for index, image in enumerate(images):
        head = struct.pack("<BQ", 0x2A, image.size) + text(f"MemBlock_{index}")
        blocks.append(struct.pack("<II", 0x70, len(head)) + head + image.tobytes())
    path.write_bytes(b"".join(blocks))


def page_by_page(path, stack, **options):
    with tifffile.TiffWriter(path) as file:
        for plane in stack:
            file.write(plane, **options)


NAMED = {
    "cell.ome.tif": lambda path, data: ome(path, data, "CYX", compression="lzw"),
    "CELL.OME.TIFF": lambda path, data: ome(path, slices(data), "ZCYX", compression="zlib"),
    "c then z.ome.tif": lambda path, data: ome(path, slices(data).swapaxes(0, 1), "CZYX"),
    "hyperstack.tif": lambda path, data: imagej(path, slices(data), "ZCYX"),
    "slices.tif": lambda path, data: imagej(path, data, "ZYX"),
    "frames.tif": lambda path, data: imagej(path, data, "TYX"),
    "Клетка 細胞 1.CZI": lambda path, data: zeiss(path, slices(data)[None, None]),
    "cell.lif": lambda path, data: leica(path, [data]),
}
UNNAMED = {
    "pages": lambda path, data: tifffile.imwrite(path, data, metadata=None),
    "page by page": page_by_page,
    "grey as RGB": lambda path, data: tifffile.imwrite(
        path, np.repeat(data[..., None], 3, -1), metadata=None
    ),
    "narrow pages": lambda path, data: tifffile.imwrite(path, np.moveaxis(data, 0, -1)),
    "samples last": lambda path, data: tifffile.imwrite(
        path, np.moveaxis(data, 0, -1), photometric="minisblack", planarconfig="contig"
    ),
    "samples first": lambda path, data: tifffile.imwrite(
        path, data, photometric="minisblack", planarconfig="separate"
    ),
    "RGB and extras": lambda path, data: tifffile.imwrite(
        path, np.moveaxis(data, 0, -1), photometric="rgb", planarconfig="contig"
    ),
    "OME slices": lambda path, data: tifffile.imwrite(path, data, ome=True, metadata={"axes": "ZYX"}),
    "OME images": lambda path, data: (
        page_by_page(path.with_suffix(".ome.tif"), data) or path.with_suffix(".ome.tif").rename(path)
    ),
    "Pillow": lambda path, data: Image.fromarray(data[0]).save(
        path, save_all=True, append_images=list(map(Image.fromarray, data[1:]))
    ),
}


@pytest.mark.parametrize("name", NAMED)
def test_a_file_with_named_channels_in_any_order(sample, stack, tmp_path, name):
    NAMED[name](tmp_path / name, stack[ORDER])
    spread = read_spread(tmp_path / name)
    assert is_spread(spread.source)
    assert spread.fluors == sample.spread.fluors
    assert same_planes(spread, sample.spread)
    assert spread.pixel_size == pytest.approx((PIXEL, PIXEL))


@pytest.mark.parametrize("form", UNNAMED)
def test_six_unnamed_channels_are_neither_rgb_nor_z(sample, stack, tmp_path, form):
    UNNAMED[form](tmp_path / "cell3.tif", np.roll(stack, -1, axis=0))
    spread = read_spread(tmp_path / "cell3.tif")
    assert (spread.name, spread.pixel_size) == ("cell3", None)
    assert same_planes(spread, sample.spread)


def shuffled_palette(path, plane):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    bitmap = Image.fromarray(np.argsort(order).astype(np.uint8)[plane])
    bitmap.putpalette(np.repeat(order, 3).tobytes())
    bitmap.save(path)


def tinted_palette(path, plane):
    tifffile.imwrite(path, plane, colormap=np.outer([0, 257, 100], np.arange(256)).astype(np.uint16))


def plain(path, plane):
    Image.fromarray(plane).save(path)


SETS = [
    ("cell 7_{name}.png", "cell 7", plain),
    ("cell-{name}.TIF", "cell", lambda path, plane: tifffile.imwrite(path, plane, compression="lzw")),
    ("{name} Žába.bmp", "Žába", plain),
    ("{name}.png", "slide", lambda path, plane: plain(path, np.dstack([plane] * 3 + [plane * 0 + 255]))),
    (
        "a7_w{number}{name}_s2.tif",
        "a7 s2",
        lambda path, plane: plain(path, np.dstack([plane * 0, plane, plane // 2])),
    ),
    (
        "cell7{name}.tif",
        "cell7",
        lambda path, plane: tifffile.imwrite(path, slices(plane[None])[:, 0], photometric="minisblack"),
    ),
    ("img_ch{index:02}.tif", "img", shuffled_palette),
    ("C{number}-img.tif", "img", tinted_palette),
    ("img_{number}.png", "img", shuffled_palette),
    ("Red 532_{letter}.bmp", "Red 532", shuffled_palette),
    ("cell1{lower}.tiff", "cell1", plain),
]


@pytest.mark.parametrize(("pattern", "name", "write"), SETS, ids=[entry[0] for entry in SETS])
def test_a_set_opens_from_any_of_its_files(sample, stack, tmp_path, pattern, name, write):
    (folder := tmp_path / "slide").mkdir()
    fluors = ["DAPI", "Spectrum Aqua", "SpGreen", "gold", "Spectrum_Red", "Far Red"]
    for index, (plane, fluor, letter) in enumerate(zip(stack, fluors, "DAGYRF", strict=True)):
        file = folder / pattern.format(
            name=fluor, index=index, number=index + 1, letter=letter, lower=letter.lower()
        )
        write(file, plane)
        file.with_name(f"._{file.name}").write_text("a Mac's")
    for junk in ("Thumbs.db", ".DS_Store", "notes.txt", "holiday.jpg", f"{name}_merged.png"):
        (folder / junk).write_text("junk")
    spread = read_spread(file)
    assert find_spreads([tmp_path]) == [spread.source]
    assert spread.name == name
    assert same_planes(spread, sample.spread)


def test_slices_in_files_of_their_own_are_projected(sample, stack, tmp_path):
    for depth, channel in np.ndindex(3, 6):
        tifffile.imwrite(tmp_path / f"Series1_z{depth:02}_ch{channel:02}.tif", slices(stack)[depth, channel])
    (source,) = find_spreads([tmp_path])
    assert same_planes(read_source(source), sample.spread)


@pytest.mark.parametrize("form", ["12 bits", "16-bit RGB PNG", "float", "JPEG", "unnamed", "stand-ins"])
def test_other_depths_and_names_give_the_same_result(sample, sample_result, stack, tmp_path, form):
    names = ["DAPI", *sample.spread.fluors]
    if form == "stand-ins":
        names = ["DAPI", "DEAC", "Alexa 488", "Cy3", "Texas Red", "Cy5"]
    for index, (name, plane) in enumerate(zip(names, stack, strict=True)):
        file = tmp_path / f"cell_{f'ch{index}' if form == 'unnamed' else name}.tif"
        if form == "JPEG":
            Image.fromarray(plane).save(file.with_suffix(".JPG"), quality=95)
        elif "PNG" in form:
            file.with_suffix(".png").write_bytes(
                imagecodecs.png_encode(np.dstack([plane * np.uint16(7)] * 3))
            )
        else:
            tifffile.imwrite(file, plane / np.float32(255) if form == "float" else plane * np.uint16(16))
    result = analyse(read_spread(tmp_path))
    assert result.iscn == sample_result.iscn
    assert (result.labels == sample_result.labels).mean() > (0.99 if form == "JPEG" else 0.9995)


@pytest.mark.parametrize("form", ["ome.tif", "czi", "lif"])
def test_each_scene_and_time_point_is_a_spread(stack, tmp_path, form):
    scenes, path = (
        np.stack([np.roll(stack[ORDER], shift, axis=2) for shift in range(4)]),
        tmp_path / f"slide.{form}",
    )
    if form == "czi":
        zeiss(path, scenes.reshape(2, 2, 1, *stack.shape))
    elif form == "lif":
        leica(path, scenes)
    else:
        with tifffile.TiffWriter(path, ome=True) as file:
            for pair in (scenes[:2], scenes[2:]):
                file.write(pair, metadata={"axes": "TCYX", "Name": "a/b", "Channel": {"Name": NAMES}})
    sources = find_spreads([tmp_path])
    assert len({source.name for source in sources}) == len({source.fingerprint for source in sources}) == 4
    assert not any("/" in source.name for source in sources)
    for shift in range(4):
        assert np.array_equal(read_spread(path, scene=shift).dapi, np.roll(stack[0], shift, axis=1))
    with pytest.raises(InputError, match="holds 4 spreads"):
        read_spread(path)


def test_the_instruments_files_have_their_axes_and_names(real_data):
    def described(name):
        with open_scenes(real_data / "formats" / name) as scenes:
            first = scenes[0]
            depth = [first.stack.sizes[axis] for axis in first.depth_axes]
            assert first.read(0).any()
            return len(scenes), depth, first.read(0).shape, first.channels[:2], round(first.pixel_size[1], 4)

    assert described("cluster.nd2") == (3, [10], (31, 38), ("5-FAM/pH 9.0", "FM 4-64/2% CHAPS"), 0.1678)
    assert described("time-z-channels.czi") == (3, [5], (170, 240), ("LED555", "LED470"), 0.0906)
    assert described("tiles.czi") == (1, [], (512, 510), ("Ch1", "T PMT"), 0.8303)
    assert described("wavelength-sweep.lif") == (4, [], (64, 64), ("550 nm", "560 nm"), 0.1048)
    with open_scenes(real_data / "formats" / "wavelength-sweep.lif") as scenes:
        assert [(len(s.channels), len(s.depth_axes)) for s in scenes] == [(20, 0), (15, 0), (10, 1), (10, 1)]
    with pytest.raises(InputError, match=r"cluster\.nd2: found 2 channels \(5-FAM"):
        read_spread(real_data / "formats" / "cluster.nd2")


def test_numbered_spreads_and_look_alike_sets_are_kept_apart(sample, stack, save_planes, tmp_path):
    for number in range(1, 8):
        tifffile.imwrite(tmp_path / f"stack_{number}.tif", stack[:, :70, :70])
    for name in ("cell1", "cell10", "cell1_2"):
        for fluor in ("DAPI", "FITC", "Cy5", "Cy5.5", "our dye"):
            (tmp_path / f"{name}_{fluor}.png").touch()
    for number in range(10):
        (tmp_path / f"insitu100{number}.png").touch()
    save_planes(sample, tmp_path, "S0532")
    (tmp_path / "loop").symlink_to(tmp_path)
    found = {source.name: len(source.files) for source in find_spreads([tmp_path, tmp_path / "S0532K.tif"])}
    assert found == {
        "cell1": 5,
        "cell10": 5,
        "cell1_2": 5,
        "S0532": 6,
        **{f"stack_{n}": 1 for n in range(1, 8)},
    }


def test_channels_that_cannot_be_told_are_never_guessed(sample, stack, tmp_path):
    tifffile.imwrite(path := tmp_path / "cell.tif", stack[[0, 3, 1, 5, 2, 4]])
    with pytest.raises(UnclearChannels, match=r"cell\.tif: its channels have no names"):
        analyse(read_spread(path))
    named = read_spread(path, channels=["DAPI", "Gold", "Aqua", "Far Red", "Green", "Red"])
    assert same_planes(named, sample.spread)
    tifffile.imwrite(path, stack[1:])
    with pytest.raises(UnclearChannels, match="none is evidently DAPI"):
        read_spread(path)
    ome(path, stack[[*ORDER, 0]], "CYX", [*NAMES, "TL Brightfield"])
    assert same_planes(read_spread(path), sample.spread)
    tifffile.imwrite(path, slices(stack), photometric="minisblack")
    with pytest.raises(InputError, match="does not say what its axis"):
        read_spread(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(b""), r"cellG\.tif: the file is empty"),
        (lambda file: file.write_bytes(file.read_bytes()[:5000]), r"cellG\.tif: not a readable TIFF"),
        (lambda file: tifffile.imwrite(file, np.zeros((80, 90), np.uint8)), r"cellG\.tif: its size differs"),
        (
            lambda file: tifffile.imwrite(file, np.zeros((517, 645), np.uint8)),
            "Spectrum Green plane is blank",
        ),
        (lambda file: file.unlink(), "Spectrum Green plane of the Vysis kit is missing"),
        (
            lambda file: tifffile.imwrite(file, shape=(20_000, 20_000), dtype=np.uint8),
            r"G\.tif: larger than 100 megapixels",
        ),
    ],
)
def test_a_bad_plane_is_named(sample, save_planes, tmp_path, damage, message):
    dapi = save_planes(sample, tmp_path)
    damage(tmp_path / "cellG.tif")
    with pytest.raises(InputError, match=message):
        analyse(read_spread(dapi))


@pytest.mark.parametrize("suffix", ["czi", "nd2", "lif", "png"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    (path := tmp_path / f"cell.{suffix}").write_bytes(bytes(range(256)) * 9)
    with pytest.raises(InputError, match=rf"cell\.{suffix}: not a readable"):
        read_spread(path)


def test_what_is_no_spread_or_no_label_image_is_refused(tmp_path):
    tifffile.imwrite(photo := tmp_path / "photo.tif", np.full((70, 70), 0.5))
    assert not is_spread(*find_spreads([photo]))
    with pytest.raises(InputError, match="found 1 channel"):
        read_spread(photo)
    with pytest.raises(InputError, match="not a label image"):
        read_labels(photo)
    with pytest.raises(InputError, match="No such file"):
        read_spread(tmp_path / "missing.tif")
    for number in (0, 1, 2, 4, 5):
        tifffile.imwrite(tmp_path / f"img_ch{number}.tif", np.zeros((70, 70), np.uint8))
    with pytest.raises(InputError, match="channel 3 is missing"):
        read_spread(tmp_path / "img_ch0.tif")
