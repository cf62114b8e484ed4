"""The panel's second tab: choosing a model, and making one from corrections."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFileDialog, QLabel, QLineEdit, QVBoxLayout, QWidget

from napari_mfish.embryo import training
from napari_mfish.embryo.examples import Example, TrainingSet, load_training_set, write_examples
from napari_mfish.embryo.features import FEATURE_SETS
from napari_mfish.embryo.model import SUFFIX, Model, load_model, save_model
from napari_mfish.gui.controls import ask_where_to_save, button, narrow, plain_label, row
from napari_mfish.gui.embryo.controls import TABLES
from napari_mfish.gui.embryo.table import first_of
from napari_mfish.gui.status import WorkStatus
from napari_mfish.runtime import Progress, within

_MODELS = f"Embryo models (*{SUFFIX});;All files (*)"


def shipped_models() -> list[Model]:
    return [load_model("default"), load_model("paper")]


class ModelsView(QWidget):
    model_changed = Signal()

    def __init__(self, status: WorkStatus, examples: Callable[[], list[Example]]) -> None:
        super().__init__()
        self._status, self._examples = status, examples
        self._models = shipped_models()
        self._table = Path("training.csv")
        self.choice = narrow(QComboBox())
        self.choice.addItems(["Default", "The paper's method"])
        self.choice.setMinimumContentsLength(10)
        self.choice.setToolTip("The model that stages and annotates. The default is much the more accurate.")
        self.choice.currentIndexChanged.connect(self._chosen)
        self.about = plain_label(training.summary(self.model))
        self.features = QComboBox()
        self.features.addItems(list(FEATURE_SETS))
        self.features.setToolTip("'network' is the most accurate; 'wavelet-mrmr' is the paper's method.")
        self.term = QLineEdit()
        self.term.setPlaceholderText("the term, as in the table")
        self.term.setToolTip("At least three images of a range must have it, and three must lack it.")
        open_model = button("Open…", "Open a model that you trained earlier.", self._ask_model)
        save = button(
            "Save training table…",
            "Save every image that you corrected or confirmed, with any annotations opened for checking.",
            self._ask_save,
        )
        add = button("Add term…", "Choose a training table, then a name for the new model.", self._ask_add)
        train = button("Train model…", "Choose a training table, then a name for the model.", self._ask_train)
        layout = QVBoxLayout(self)
        layout.addLayout(row(self.choice, open_model))
        layout.addWidget(self.about)
        for text, controls in (
            ("Your corrections are kept as you make them. To train on them, save them as a table.", [save]),
            (
                "Teach this model one more term. Its stages and other terms stay as they are.",
                [self.term, add],
            ),
            (
                "Train a new model from a table alone. This takes some hundreds of images.",
                [self.features, train],
            ),
        ):
            layout.addSpacing(14)
            layout.addWidget(plain_label(text))
            layout.addLayout(row(*controls))
        layout.addStretch()
        layout.addWidget(QLabel("The shipped models learnt from BDGP's images."))

    @property
    def model(self) -> Model:
        return self._models[self.choice.currentIndex()]

    def open_model(self, path: Path) -> None:
        self._status.run(lambda progress: load_model(path), lambda model: self._use(model, path))

    def save_table(self, path: Path) -> None:
        examples = self._examples()
        if not examples:
            self._status.say("There is nothing to save yet: correct or confirm some embryos first.")
            return
        self._table = path
        done = f"Saved {len(examples)} images to {path}."
        self._status.run(lambda progress: write_examples(path, examples), lambda _: self._status.say(done))

    def train(self, table: Path, out: Path) -> None:
        features = self.features.currentText()
        self._fit(
            table, out, lambda examples, report: training.train(examples, features=features, progress=report)
        )

    def add_term(self, table: Path, out: Path) -> None:
        model, name = self.model, self.term.text()
        self._fit(table, out, lambda examples, report: training.add_term(model, examples, name, report), name)

    def _fit(
        self, table: Path, out: Path, fit: Callable[[TrainingSet, Progress], Model], term: str = ""
    ) -> None:
        def work(progress: Progress) -> tuple[Model, tuple[str, ...]]:
            examples = load_training_set(table, within(progress, 0, 0.4))
            model = fit(examples, within(progress, 0.4, 1))
            progress(1, "Saving")
            save_model(model, out)
            return model, examples.problems

        def use(result: tuple[Model, tuple[str, ...]]) -> None:
            model, problems = result
            self._use(model, out)
            left_out = f"Rows left out: {first_of(problems)}" if problems else ""
            lines = [
                f"Saved as {out}.",
                training.summary(model),
                training.term_summary(model, term),
                left_out,
            ]
            self.about.setText("\n".join(filter(None, lines)))

        self._status.run(work, use)

    def _use(self, model: Model, path: Path) -> None:
        self._models.append(model)
        self.choice.addItem(path.stem)
        self.choice.setCurrentIndex(len(self._models) - 1)

    def _chosen(self) -> None:
        self.about.setText(training.summary(self.model))
        self.model_changed.emit()

    def _ask_model(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open a model", "", _MODELS)[0]:
            self.open_model(Path(name))

    def _ask_save(self) -> None:
        if path := ask_where_to_save(self, "Save the training table", str(self._table), TABLES):
            self.save_table(path)

    def _ask_train(self) -> None:
        self._ask_files(self.train)

    def _ask_add(self) -> None:
        if self.term.text().strip():
            self._ask_files(self.add_term)
        else:
            self._status.say("Type the term first.")

    def _ask_files(self, then: Callable[[Path, Path], None]) -> None:
        if table := QFileDialog.getOpenFileName(self, "The training table", str(self._table), TABLES)[0]:
            suggested = str(Path(table).with_suffix(SUFFIX))
            if out := ask_where_to_save(self, "Save the model", suggested, _MODELS):
                then(Path(table), out)
