"""Draws an experiment's result for a feedback page."""

from typing import Any

import numpy as np

from robocourse.judge.code import FileProxy, Send, remembering
from robocourse.model.chapter import Chapter, Experiment
from robocourse.model.results import Plot
from robocourse.runner import wire
from robocourse.runner.calls import BadResultError
from robocourse.runner.connection import CallError
from robocourse.runner.session import Session

MAX_GROWTH = 8  # how much more there may be to draw than in the reference's result


class Pictures:
    def __init__(self, chapter: Chapter, reference: Send) -> None:
        self._chapter, self._reference = chapter, reference
        # Right answers give the same result, and drawing is slower than grading.
        self._drawn = remembering(self._draw)

    def of_reference(self, experiment: Experiment) -> Plot:
        return self._picture(experiment, self._result(experiment, self._reference))

    def of_student(self, experiment: Experiment, session: Session) -> Plot | None:
        try:
            session.begin(experiment.seconds, shown=True)
            result = self._result(experiment, session.call)
        except (CallError, BadResultError):
            return None
        model = self._result(experiment, self._reference)
        if not _drawable(result, model):
            return None
        try:
            return self._picture(experiment, model if _alike(result, model) else result)
        except Exception:  # the student's numbers can be anything, and earn no marks here
            return None

    def _result(self, experiment: Experiment, send: Send) -> Any:
        return FileProxy(send, self._chapter.folder, 0).experiment(
            experiment.name, **experiment.preview
        )

    def _picture(self, experiment: Experiment, result: Any) -> Plot:
        return Plot(*wire.decode(self._drawn(wire.encode([experiment.name, result]))))

    def _draw(self, request: bytes) -> bytes:
        from robokit.style import draw

        name, result = wire.decode(request)
        experiment = self._chapter.find(name, self._chapter.experiments, "experiment")
        drawing = draw(self._chapter.painter(experiment), result)
        return wire.encode([drawing.png, drawing.alt[:1000]])


def _drawable(result: Any, model: Any) -> bool:
    """The judge draws it, so it may not be so large that drawing would stall the class."""
    return len(wire.encode(result)) <= MAX_GROWTH * len(wire.encode(model)) + 2000


def _alike(result: Any, model: Any) -> bool:
    """Equal but for rounding that no picture could show."""
    if type(result) is not type(model):
        return False
    if isinstance(model, dict):
        return result.keys() == model.keys() and all(_alike(result[k], model[k]) for k in model)
    if isinstance(model, list | tuple):
        return len(result) == len(model) and all(map(_alike, result, model))
    if isinstance(model, np.ndarray | float):
        same_shape = np.shape(result) == np.shape(model)
        return same_shape and np.allclose(result, model, 1e-7, 1e-9, equal_nan=True)
    return bool(result == model)
