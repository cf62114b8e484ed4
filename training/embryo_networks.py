"""Step 2 of 3: train the networks. This needs PyTorch, ONNX, Transformers, numpy and SciPy alone.

    python training/embryo_networks.py WORK

Reads WORK/images.npz and writes the .onnx files beside it. To measure the features, it trains them
again without one fold of genes at a time, and writes what those networks make of every image. Each trained
network is kept in WORK, so a run that was stopped goes on where it was.
"""

import argparse
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from embryo_features import FORM, STAIN, FeatureNetwork, TermLabels, form_job, stain_job
from embryo_layers import export
from embryo_loop import DEVICE, Job
from embryo_outline import outline_job
from embryo_pose import pose_job
from embryo_student import student_job
from embryo_teacher import teacher_maps
from torch import nn

OUTLINE_STEPS, POSE_STEPS = 2000, 800


def trained(make_job: Callable[[], Job], kept: Path) -> nn.Module:
    torch.manual_seed(zlib.crc32(kept.name.encode()))
    job = make_job()
    if not kept.exists():
        job.run()
        torch.save(job.network.state_dict(), kept)
        print("Trained", kept.stem, flush=True)
    job.network.load_state_dict(torch.load(kept, weights_only=True))
    return job.network.eval()


def members(part: str, data: Mapping[str, np.ndarray], without: int | None, work: Path) -> list[nn.Module]:
    images, kept = data["images"].astype(np.float32) / 255, data["folds"] != without
    if part == "form":
        recipe, job = FORM, partial(form_job, images[kept], data["stages"][kept], data["ranges"][kept])
    else:
        kept &= ~np.isnan(data["terms"]).all(axis=1)
        terms = TermLabels(data["terms"][kept], data["names"].tolist())
        recipe, job = STAIN, partial(stain_job, images[kept], data["stages"][kept], terms)
    name = f"{part}-all" if without is None else f"{part}-without-{without}"
    return [trained(partial(job, recipe), work / f"{name}-{index}.pt") for index in range(recipe.count)]


def student(data: Mapping[str, np.ndarray], without: int | None, work: Path) -> nn.Module:
    images, kept = data["images"].astype(np.float32) / 255, data["folds"] != without
    taught = work / "teacher.npy"
    if not taught.exists():
        np.save(taught, teacher_maps(images))
    terms = TermLabels(data["terms"][kept], data["names"].tolist())
    labels = (data["stages"][kept], data["ranges"][kept], terms, np.load(taught)[kept])
    name = "student-all" if without is None else f"student-without-{without}"
    return trained(partial(student_job, images[kept], *labels), work / f"{name}.pt")


@torch.no_grad()
def measured(images: np.ndarray, networks: list[nn.Module]) -> np.ndarray:
    batches = torch.tensor(images[:, None], device=DEVICE).split(64)
    return np.hstack([torch.cat([network(batch) for batch in batches]).cpu() for network in networks])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    data = dict(np.load(work / "images.npz"))
    images = data["images"].astype(np.float32) / 255
    outline = trained(partial(outline_job, images, steps=OUTLINE_STEPS), work / "outline.pt")
    export(outline, (96, 128), work / "outline.onnx", any_size=True)
    pose = trained(
        partial(pose_job, images, data["stages"], data["lateral"], steps=POSE_STEPS), work / "pose.pt"
    )
    export(pose, (32, 80), work / "pose.onnx")
    for without in (None, *np.unique(data["folds"]).tolist()):
        supervised = members("form", data, without, work) + members("stain", data, without, work)
        networks = {"features": FeatureNetwork(supervised).eval(), "distilled": student(data, without, work)}
        if without is None:
            for name, network in networks.items():
                export(network, (32, 80), work / f"{name}.onnx")
        else:
            np.save(work / f"features-without-{without}.npy", measured(images, list(networks.values())))


if __name__ == "__main__":
    main()
