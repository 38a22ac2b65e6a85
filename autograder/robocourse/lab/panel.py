"""One experiment in a notebook: its controls, its picture and the student's question."""

import base64
import html
import math
import threading
import time
from functools import partial
from typing import Any

import ipywidgets
from robokit.experiment import Button, Settings, actions_of, controls_of, defaults_of
from robokit.widgets import Picture, widget_for

from robocourse.lab.workbench import NotReadyError, Workbench
from robocourse.lab.worker import WORKER, Interrupted

SECONDS_PER_PICTURE = 0.35  # during a long run, so that most of the time goes to the run
PATIENCE = 5  # seconds
STILL_RUNNING = (
    "Running… If the picture stays as it is, press Stop to see where your code has got to."
)


class Panel:
    def __init__(self, workbench: Workbench, name: str) -> None:
        self._workbench, self._name = workbench, name
        function = workbench.find(name)[1]
        self._controls, self._actions = controls_of(function), actions_of(function)
        self._defaults = defaults_of(function)
        self._inputs: dict[str, Any] = {}
        self._changing, self._figure, self._seen = False, None, self._source()

        shown = []
        for setting, control in self._controls.items():
            self._inputs[setting], display = widget_for(control, self._defaults[setting])
            self._inputs[setting].observe(partial(self._moved, setting), "value")
            shown.append(display)
        buttons = [_button(b.label, partial(self._press, b)) for b in self._actions.buttons]
        if self._actions.manual:
            buttons.insert(0, _button("Run", self._start, "primary"))
        buttons.append(_button("Stop", lambda: WORKER.stop(self, patience=1)))
        self._picture = Picture(shortcuts=[b.key for b in self._actions.buttons if b.key])
        self._picture.on_msg(self._message)
        self._status, self._questions = ipywidgets.HTML(), ipywidgets.HTML()
        rows = [ipywidgets.Box(row, layout={"flex_flow": "row wrap"}) for row in (shown, buttons)]
        self.widget = ipywidgets.VBox([*rows, self._picture, self._status, self._questions])
        WORKER.when_idle(self._follow_edits)
        self._refresh()

    @property
    def _settings(self) -> Settings:
        values = {name: each.value for name, each in self._inputs.items()}
        typed = {name: round(v, 10) for name, v in values.items() if isinstance(v, float)}
        return self._defaults | values | typed  # as `run --set` and the findings have them

    def _moved(self, setting: str, change: Any) -> None:
        # A browser may echo a slider's value back with other rounding, which is no move.
        echo = isinstance(change.new, float) and math.isclose(change.old, change.new)
        if not self._changing and not echo:
            self._change({name: self._defaults[name] for name in self._controls[setting].resets})

    def _press(self, button: Button) -> None:
        self._change(button.change(self._settings))

    def _message(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        for button in self._actions.buttons:
            if button.key and button.key == content.get("key"):
                self._press(button)
        if "click" in content and self._actions.click and (figure := self._figure):
            point = figure.transFigure.transform(content["click"])
            for axes in figure.axes:
                if axes.bbox.contains(*point):
                    x, y = axes.transData.inverted().transform(point)
                    self._change(self._actions.click(self._settings, axes.get_label(), x, y))

    def _change(self, changes: Settings) -> None:
        self._changing = True
        try:
            for name, value in changes.items():
                self._inputs[name].value = value
        finally:
            self._changing = False
        self._refresh()

    def _source(self) -> object:
        try:
            return self._workbench.read()
        except NotReadyError:
            return None

    def _follow_edits(self) -> None:
        if (source := self._source()) != self._seen:
            self._seen = source
            self._refresh()

    def _refresh(self) -> None:
        WORKER.submit(self, partial(self._work, self._settings, not self._actions.manual))

    def _start(self) -> None:
        WORKER.submit(self, partial(self._work, self._settings, True))

    def _work(self, settings: Settings, run: bool) -> None:
        try:
            questions = self._workbench.questions(self._name)
            self._questions.value = "".join(
                f"<p><b>Finding.</b> {html.escape(q)}</p>" for q in questions
            )
            if run:
                self._run(settings)
            else:
                self._workbench.require(self._name)
                self._say("Choose your settings, then press Run.")
        except NotReadyError as error:
            self._picture.source = ""
            self._say(str(error))
        except Interrupted as error:
            self._say(self._workbench.stopped(error))

    def _run(self, settings: Settings) -> None:
        self._say("Running…")
        reminder = threading.Timer(PATIENCE, self._say, [STILL_RUNNING])
        reminder.start()
        try:
            self._show_frames(settings)
        finally:
            reminder.cancel()
        self._say("Click the picture, and the keys work too." if self._picture.shortcuts else "")

    def _show_frames(self, settings: Settings) -> None:
        waiting, due = None, 0.0
        for waiting in self._workbench.run(self._name, settings):
            if (pause := waiting.get("pause")) or time.monotonic() >= due:
                self._show(waiting)
                time.sleep(pause or 0)
                waiting, due = None, time.monotonic() + SECONDS_PER_PICTURE
            WORKER.between_frames()
        if waiting is not None:
            self._show(waiting)

    def _show(self, frame: dict[str, Any]) -> None:
        drawing = self._workbench.draw(self._name, frame)
        self._figure = drawing.figure
        with self._picture.hold_sync():
            self._picture.alt = drawing.alt
            self._picture.source = f"data:image/png;base64,{base64.b64encode(drawing.png).decode()}"

    def _say(self, text: str) -> None:
        self._status.value = f'<div role="status" style="min-height:2em">{html.escape(text)}</div>'


def _button(label: str, action: Any, style: str = "") -> Any:
    button = ipywidgets.Button(description=label, button_style=style, layout={"width": "auto"})
    button.on_click(lambda _: action())
    return button
