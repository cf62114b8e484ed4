"""Step 2 of 3: train the three networks. This needs PyTorch, ONNX, numpy and SciPy alone.

    python training/embryo_networks.py WORK

Reads WORK/images.npz and writes the three .onnx files beside it. To measure the features, it trains them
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
from embryo_features import FORM, STAIN, FeatureNetwork, form_job, stain_job
from embryo_layers import export
from embryo_loop import DEVICE, Job
from embryo_outline import outline_job
from embryo_pose import pose_job
from torch import nn

OUTLINE_STEPS, POSE_STEPS = 2000, 800
# Every fold is needed to measure rare terms. Stages are common, and their networks are slow to train.
TESTED_FOLDS = {"form": (0,), "stain": (0, 1, 2, 3, 4)}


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
        labels = (data["stages"][kept], data["terms"][kept], data["names"].tolist())
        recipe, job = STAIN, partial(stain_job, images[kept], *labels)
    name = f"{part}-all" if without is None else f"{part}-without-{without}"
    return [trained(partial(job, recipe), work / f"{name}-{index}.pt") for index in range(recipe.count)]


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
    shipped = members("form", data, None, work) + members("stain", data, None, work)
    export(FeatureNetwork(shipped), (32, 80), work / "features.onnx")
    batches = torch.tensor(images[:, None], device=DEVICE).split(64)
    for part, folds in TESTED_FOLDS.items():
        for fold in folds:
            network = FeatureNetwork(members(part, data, fold, work)).eval()
            with torch.no_grad():
                features = torch.cat([network(batch) for batch in batches])
            np.save(work / f"{part}-without-{fold}.npy", features.cpu().numpy())


if __name__ == "__main__":
    main()
