"""What buttons, keys and menus do to the chosen chromosome, and the walk through the queue."""

from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec

from qtpy.QtCore import QObject, Signal

from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.turns import Stages, meanwhile
from napari_mfish.result import Result
from napari_mfish.review import classes, outlines, queue

P = ParamSpec("P")
_CHOOSE = "Click a chromosome first, or press N for the most doubtful one."


def _in_its_turn(
    command: Callable[Concatenate["Commands", P], None],
) -> Callable[Concatenate["Commands", P], None]:
    """What is chosen may yet change, by the commands that came before."""

    def queued(commands: "Commands", /, *arguments: P.args, **options: P.kwargs) -> None:
        commands.session.for_this_cell(partial(command, commands, *arguments, **options))

    return queued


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

    @_in_its_turn
    def go_to(self, place: int) -> None:
        self.session.status.in_stages(self._going_to(place))

    @_in_its_turn
    def step(self, by: int) -> None:
        self.go_to(self.place + by if self.place >= 0 else min(by, 0))

    @_in_its_turn
    def accept(self) -> None:
        if doubt := self.session.choice.doubt:
            self._answer(lambda result: queue.accept(result, doubt))
        else:
            self.on_choice(classes.accept)

    @_in_its_turn
    def reject(self) -> None:
        if doubt := self.session.choice.doubt:
            self._answer(lambda result: queue.reject(result, doubt))
        else:
            self.on_choice(classes.delete)

    @_in_its_turn
    def discard(self) -> None:
        """Get rid of what is being looked at, whether or not the picture has it."""
        doubt = self.session.choice.doubt
        (self.accept if doubt and not doubt.is_shown else self.reject)()

    @_in_its_turn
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

    @_in_its_turn
    def on_choice(self, correction: Callable[..., Result], *arguments: Any) -> None:
        """Apply a function of `review.classes` to the chosen chromosome."""
        if chromosome := self.session.choice.chromosome:
            self.session.correct(lambda result: correction(result, chromosome, *arguments))
        else:
            self.session.status.say(_CHOOSE)

    def set_reviewed(self, reviewed: bool) -> None:
        self.session.correct(
            lambda r: r if r.review.reviewed == reviewed else r.with_review(reviewed=reviewed)
        )

    @_in_its_turn
    def finish(self) -> None:
        self.set_reviewed(True)
        self.session.step(1)

    def _going_to(self, place: int) -> Stages:
        choice = Choice()
        if self.doubts and (result := self.session.result):
            doubt = self.doubts[place % len(self.doubts)]
            chromosome = None if doubt.is_loss else next(iter(doubt.chromosomes), None)
            patch = yield from meanwhile(partial(queue.patch_of, result, doubt))
            choice = Choice(chromosome, doubt=doubt, patch=patch)
        self.session.bring_forward()
        self.session.choose(choice, find=True)

    def _answer(self, correction: Callable[[Result], Result]) -> None:
        """An answer to a question of the queue leads on to the next."""
        place = self.place

        def go_on() -> None:
            if place >= 0:
                self.go_to(place if place < len(self.doubts) else 0)

        self.session.correct(correction, then=go_on)

    def _list_doubts(self) -> None:
        self.doubts = queue.doubts_of(result) if (result := self.session.result) else []
        self.queue_changed.emit()
