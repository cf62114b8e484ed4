"""What a user does with embryos in the viewer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import napari

from benchmarks.speed.inputs import TERM, Inputs


def play(row: Callable[..., None], inputs: Inputs, viewer: napari.Viewer, panel: Any) -> None:
    panel.parentWidget().raise_()
    current, table, models = panel.current, panel.table, panel.models
    terms = current.terms
    row("File > Open Sample, an embryo", partial(viewer.open_sample, "napari-mfish", "embryo"))
    row("Annotate", panel.annotate_button.click)
    row("correct an embryo", current.mirror.click, current.confirm.click, current.reset.click)
    row("start to draw an outline", current.draw.click)
    row("open a micrograph of 12 megapixels", partial(current.open_file, inputs.large_micrograph))
    row("correct it", current.mirror.click, current.confirm.click)
    models.term.setText(TERM)
    for size, images in inputs.embryos.items():
        known = inputs.training_tables[size]
        for title, action in {
            f"annotate {len(images)} embryos": partial(panel.open_paths, images),
            "a term's evidence": lambda: terms.tree.setCurrentItem(terms.tree.topLevelItem(0)),
            "another threshold": lambda: terms.slider.setValue(terms.slider.value() - 10),
            "the next embryo": partial(table.view.selectRow, 1),
            "check the annotations": partial(table.check_against, known),
            "export the table": partial(table.export, inputs.fresh()),
            "add a term": partial(models.add_term, known, inputs.fresh()),
            "train a model": partial(models.train, known, inputs.fresh()),
        }.items():
            row(f"{title}, {size}", action)
