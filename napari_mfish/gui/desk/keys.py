"""The keyboard of the review desk."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QEvent, QObject, Qt, Signal
from qtpy.QtGui import QKeyEvent, QKeySequence
from qtpy.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from napari_mfish.gui.desk.commands import Commands
from napari_mfish.gui.desk.tools import Tool, Tools
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.review import classes

Key = Qt.Key
_CONTROL = Qt.KeyboardModifier.ControlModifier


class Keys(QObject):
    """A class is typed and then entered, so that a pause after the 1 of 13 does no harm."""

    typing = Signal(str)

    def __init__(self, commands: Commands, tools: Tools) -> None:
        super().__init__(commands)
        self._commands, self._tools, self._session = commands, tools, commands.session
        self._typed = ""
        self._plain: dict[int, Callable[[], object]] = {
            **dict.fromkeys((Key.Key_N, Key.Key_Down, Key.Key_Right), partial(commands.step, 1)),
            **dict.fromkeys((Key.Key_P, Key.Key_Up, Key.Key_Left), partial(commands.step, -1)),
            **dict.fromkeys((Key.Key_Return, Key.Key_Enter), self._enter),
            Key.Key_R: commands.reject,
            Key.Key_Delete: commands.discard,
            Key.Key_A: commands.accept,
            Key.Key_F: partial(commands.on_choice, classes.flip),
            Key.Key_Backspace: lambda: self._type(self._typed[:-1]),
            Key.Key_Escape: self._escape,
            Key.Key_PageDown: partial(self._session.step, 1),
            Key.Key_PageUp: partial(self._session.step, -1),
            **{ord(tool.key): partial(tools.pick, tool) for tool in Tool if tool.key},
        }
        self._session.chosen.connect(lambda: self._type(""))

    def listen(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride):
            return False
        # A key that a text field has used comes by here too, on its way to the window.
        if isinstance(watched.focusWidget(), (QLineEdit, QPlainTextEdit)) or not (
            action := self._action(event)
        ):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            turns_the_page = event.key() in (Key.Key_PageDown, Key.Key_PageUp)
            (self._session.when_caught_up if turns_the_page else self._session.for_this_cell)(action)
        return True

    def _action(self, event: QKeyEvent) -> Callable[[], object] | None:
        key, modifiers = event.key(), event.modifiers()
        if modifiers & _CONTROL:
            if event.matches(QKeySequence.StandardKey.Undo):
                return self._session.undo
            if key in (Key.Key_Z, Key.Key_Y):
                return self._session.redo
            return self._commands.finish if key in (Key.Key_Return, Key.Key_Enter) else None
        if modifiers & (Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier):
            return None
        if Key.Key_0 <= key <= Key.Key_9 or key in (Key.Key_X, Key.Key_Y):
            return lambda: self._type(self._typed + chr(key))
        return self._plain.get(key)

    def _type(self, typed: str) -> None:
        if typed != self._typed:
            self._typed = typed
            self.typing.emit(typed)

    def _enter(self) -> None:
        typed = self._typed
        self._type("")
        if typed:
            self._commands.assign(typed)
        elif self._session.choice.chromosome or self._session.choice.doubt:
            self._commands.accept()
        else:
            self._commands.step(1)

    def _escape(self) -> None:
        if self._typed or self._tools.tool is not Tool.SELECT:
            self._type("")
            self._tools.pick(Tool.SELECT)
        else:
            self._session.choose(Choice(), find=True)
