"""Step 2 of 3: train the three networks. This needs PyTorch, ONNX, numpy and SciPy alone.

    python training/embryo_networks.py WORK

Reads WORK/images.npz, and writes the three .onnx files beside it. For each fold of genes it also writes
every image's features from networks that were trained without that fold.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from embryo_features import FORM, STAIN, FeatureNetwork, form_job, stain_job
from embryo_layers import export
from embryo_loop import DEVICE, Job, train_together
from embryo_outline import outline_job
from embryo_pose import pose_job

OUTLINE_STEPS, POSE_STEPS = 3000, 2500
PARTS = ("outline", "pose", "features")


def feature_jobs(data: Mapping[str, np.ndarray], kept: np.ndarray) -> list[Job]:
    images, stages = data["images"].astype(np.float32) / 255, data["stages"]
    annotated = kept & ~np.isnan(data["terms"]).all(axis=1)
    form = (images[kept], stages[kept], data["ranges"][kept])
    stain = (images[annotated], stages[annotated], data["terms"][annotated], data["names"].tolist())
    return [form_job(*form, FORM) for _ in range(FORM.count)] + [
        stain_job(*stain, STAIN) for _ in range(STAIN.count)
    ]


def train_features(data: Mapping[str, np.ndarray], work: Path) -> None:
    images = torch.tensor(data["images"][:, None], device=DEVICE) / 255
    for fold in (None, *np.unique(data["folds"])):
        jobs = feature_jobs(data, data["folds"] != fold)
        train_together(jobs)
        network = FeatureNetwork([job.network for job in jobs]).eval()
        if fold is None:
            export(network, (32, 80), work / "features.onnx")
        else:
            with torch.no_grad():
                features = torch.cat([network(batch) for batch in images.split(128)])
            np.save(work / f"without-fold-{fold}.npy", features.half().cpu().numpy())
        print("Trained the features", "on all genes" if fold is None else f"without fold {fold}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    torch.manual_seed(0)
    data = dict(np.load(options.work / "images.npz"))
    images = data["images"].astype(np.float32) / 255
    if "features" in options.only:
        train_features(data, options.work)
    jobs = {}
    if "outline" in options.only:
        jobs["outline"] = outline_job(images, steps=OUTLINE_STEPS)
    if "pose" in options.only:
        jobs["pose"] = pose_job(images, data["stages"], data["lateral"], steps=POSE_STEPS)
    if jobs:
        train_together(list(jobs.values()))
    for name, job in jobs.items():
        shape = (96, 128) if name == "outline" else (32, 80)
        export(job.network, shape, options.work / f"{name}.onnx", any_size=name == "outline")


if __name__ == "__main__":
    main()
