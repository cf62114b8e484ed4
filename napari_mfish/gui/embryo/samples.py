"""The embryo entries of File > Open Sample."""

from napari_mfish.embryo.images import read_image
from napari_mfish.gui.arrivals import paced
from napari_mfish.gui.layer_tuples import LayerData
from napari_mfish.gui.runner import wait_for
from napari_mfish.samples.embryo import real_embryo_files, simulate_micrograph


def simulated_embryo() -> list[LayerData]:
    picture = wait_for(simulate_micrograph, "Simulating an embryo…")
    return paced([(picture, {"name": "simulated embryo", "rgb": True}, "image")])


def real_embryos() -> list[LayerData]:
    """Six BDGP embryos, youngest first, in two rows."""
    files = wait_for(real_embryo_files, "Downloading the embryos…")
    layers: list[LayerData] = [
        (
            read_image(file),
            {
                "name": f"{file.parent.parent.name}, stages {file.parent.name} (BDGP)",
                "rgb": True,
                "translate": (140 * (index // 3), 330 * (index % 3)),
            },
            "image",
        )
        for index, file in enumerate(files)
    ]
    return paced(layers)
