"""What buttons, keys and menus do to the chosen chromosome, and the walk through the queue."""

from collections.abc import Callable
from typing import Any

from qtpy.QtCore import QObject, Signal

from napari_mfish.gui.spread.session import Choice, Session
from napari_mfish.result import Result
from napari_mfish.review import classes, outlines, queue

_CHOOSE = "Click a chromosome first, or press N for the most doubtful one."


class Commands(QObject):
    queue_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.doubts: list[queue.Doubt] = []
        session.changed.connect(self._list_doubts)

    @property
    def place(self) -> int:
        """The row of the queue that is being looked at, or -1."""
        doubt = self.session.choice.doubt
        return self.doubts.index(doubt) if doubt in self.doubts else -1

    def go_to(self, place: int) -> None:
        self.session.status.finish_stages()
        self.session.bring_forward()
        if self.doubts and (result := self.session.result):
            doubt = self.doubts[place % len(self.doubts)]
            chromosome = None if doubt.is_loss else next(iter(doubt.chromosomes), None)
            self.session.choose(
                Choice(chromosome, doubt=doubt, patch=queue.patch_of(result, doubt)), find=True
            )
        else:
            self.session.choose(Choice(), find=True)

    def step(self, by: int) -> None:
        self.session.status.finish_stages()
        self.go_to(self.place + by if self.place >= 0 else min(by, 0))

    def accept(self) -> None:
        if doubt := self.session.choice.doubt:
            self._answer(lambda result: queue.accept(result, doubt))
        else:
            self.on_choice(classes.accept)

    def reject(self) -> None:
        if doubt := self.session.choice.doubt:
            self._answer(lambda result: queue.reject(result, doubt))
        else:
            self.on_choice(classes.delete)

    def discard(self) -> None:
        """Get rid of what is being looked at, whether or not the picture has it."""
        doubt = self.session.choice.doubt
        (self.accept if doubt and not doubt.is_shown else self.reject)()

    def assign(self, name: str) -> None:
        choice = self.session.choice
        chromosome, patch = choice.chromosome, choice.patch
        if patch is not None:
            self._answer(lambda result: outlines.carve(result, patch, classes.label_named(result, name)))
        elif chromosome:
            self._answer(
                lambda r: classes.reassign(
                    r, chromosome, classes.label_named(r, name), choice.start, choice.stop
                )
            )
        else:
            self.session.status.say(_CHOOSE)

    def on_choice(self, correction: Callable[..., Result], *arguments: Any) -> None:
        """Apply a function of `review.classes` to the chosen chromosome."""
        self.session.catch_up()
        if chromosome := self.session.choice.chromosome:
            self.session.correct(lambda result: correction(result, chromosome, *arguments))
        else:
            self.session.status.say(_CHOOSE)

    def set_reviewed(self, reviewed: bool) -> None:
        self.session.correct(
            lambda r: r if r.review.reviewed == reviewed else r.with_review(reviewed=reviewed)
        )

    def finish(self) -> None:
        self.set_reviewed(True)
        self.session.step(1)

    def _answer(self, correction: Callable[[Result], Result]) -> None:
        """An answer to a question of the queue leads on to the next."""
        place = self.place
        if self.session.correct(correction) and place >= 0:
            self.session.status.finish_stages()  # a key that is already pressed is meant for the next one
            self.go_to(place if place < len(self.doubts) else 0)

    def _list_doubts(self) -> None:
        self.doubts = queue.doubts_of(result) if (result := self.session.result) else []
        self.queue_changed.emit()
