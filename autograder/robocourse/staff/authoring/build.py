"""`build`: everything that is generated from a chapter's solutions and outline."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from robocourse.course.chapter import Chapter
from robocourse.files import read_text, write
from robocourse.judge import diagnosis
from robocourse.judge.code import Code
from robocourse.judge.grade import hidden_bench
from robocourse.judge.pictures import painter_for
from robocourse.judge.suite import PUBLIC, collect
from robocourse.judge.trial import Bench, Trial
from robocourse.sandbox.launch import Launcher
from robocourse.sandbox.session import Session
from robocourse.sandbox.source import Block
from robocourse.staff.authoring import answers
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.generated import generated_text


@contextmanager
def session_with(chapter: Chapter, launcher: Launcher, answer: Answer) -> Iterator[Session]:
    source = answers.with_answers(read_text(chapter.reference), [answer])
    with closing(Session(launcher, [Block(None, source)])) as session:
        yield session


def try_answer(
    chapter: Chapter, launcher: Launcher, bench: Bench, answer: Answer, secret: str = PUBLIC
) -> Trial:
    """Run one exercise's tests on the reference with that exercise swapped out."""
    exercise = chapter.find(answer.exercise, chapter.exercises, "exercise")
    with session_with(chapter, launcher, answer) as session:
        return bench.run(exercise, session, secret)


def build(chapter: Chapter, launcher: Launcher, redraw: bool = False) -> list[Path]:
    """Returns the files that changed."""
    files = generated_text(chapter)
    hidden = hidden_bench(chapter)
    visible = Bench(chapter.folder, collect(chapter.folder, "test_visible"))
    for folder, bench in ((chapter.folder, visible), (chapter.solutions, hidden)):
        known = []
        for mistake in answers.mistakes(chapter):
            if mistake.exercise in bench.tests and (
                symptoms := diagnosis.symptoms_of(try_answer(chapter, launcher, bench, mistake))
            ):
                entry = mistake.exercise, mistake.name, mistake.says, symptoms
                known.append(diagnosis.Diagnosis(*entry))
        files[folder / diagnosis.FILE_NAME] = diagnosis.diagnoses_text(known)
    changed = [path for path, text in files.items() if not path.exists() or read_text(path) != text]
    for path in changed:
        write(path, files[path])
    return changed + _draw_handout_figures(chapter, hidden, redraw)


def _draw_handout_figures(chapter: Chapter, hidden: Bench, redraw: bool) -> list[Path]:
    """Only those that are missing, unless asked: some take minutes of training."""
    assert hidden.reference is not None
    drawn = []
    for experiment in chapter.experiments + chapter.labs:
        path = chapter.folder / "images" / f"{experiment.name}.png"
        if redraw or not path.exists():
            from robokit.style import draw

            reference = Code(hidden.reference, chapter.folder, 0)
            result = reference.experiment(experiment.name, **experiment.handout)
            write(path, draw(painter_for(chapter, experiment), result).png)
            drawn.append(path)
    return drawn
