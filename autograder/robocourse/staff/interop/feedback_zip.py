"""A zip of feedback, with each file named as the LMS expects it back."""

import base64
import io
import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO

from msgspec.structs import replace

from robocourse.model.chapter import Chapter
from robocourse.model.results import ChapterResult
from robocourse.staff.authoring.notebooks import cell, notebook_source
from robocourse.staff.gradebook.absences import under_another_name
from robocourse.staff.gradebook.standing import Standing, shared_result, standing_of
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.hand_in import HandIn, System
from robocourse.staff.intake.layouts import canvas_name
from robocourse.staff.interop.export_grades import require_current
from robocourse.staff.web import feedback as views
from robocourse.staff.web.pages import page_name

SEPARATELY = "Each member was marked separately for this."


def pack_feedback(term: Term, chapter: str, stream: IO[bytes], tick: Callable[[], None]) -> int:
    """Returns how many files there are. A group has one place in the LMS, and gets one file."""
    places: dict[str, list[str]] = defaultdict(list)
    originals: dict[str, HandIn] = {}
    for student in sorted(term.senders(chapter)):
        original = term.attempts(chapter, student).original
        assert original is not None
        name = _name_in_zip(original, student)
        places[name].append(student)
        originals[name] = original
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, students in places.items():
            standings = [standing_of(term, student, chapter) for student in students]
            for standing in standings:
                require_current(term, standing)
                tick()
            original = originals[name]
            # The LMS shows a group's file to every member, whether or not we know who they are.
            shared = original.team or under_another_name(original, term.name(students[0]))
            if len(students) > 1 or (shared and original.return_as):
                feedback = _for_team(term, original, standings)
            else:
                feedback = views.own_feedback(standings[0], term.name(students[0]))
            archive.writestr(
                name, _content(name, term.chapters[chapter], feedback, term.ledger.png)
            )
    return len(places)


def _name_in_zip(hand_in: HandIn, student: str) -> str:
    if hand_in.system is System.CANVAS and (found := canvas_name(hand_in.return_as)):
        # Canvas shows it under the name of the student's upload, so it must be of the same type.
        return f"{found[0]}feedback{PurePosixPath(hand_in.return_as[found.end() :]).suffix}"
    return hand_in.return_as or page_name(student)


def _for_team(term: Term, original: HandIn, standings: list[Standing]) -> views.Feedback:
    """It has the grader's marks, and any mark that every member was given alike."""
    name = original.sender.name or original.sender.label
    results = [each.result for each in standings]
    same_work = len({each.hand_in and each.hand_in.work for each in standings}) == 1
    hand_in = standings[0].hand_in if same_work and len(standings) > 1 else original
    if not hand_in or not (shared := shared_result(term, standings[0].chapter, hand_in)):
        return views.Feedback(name, "See the course's gradebook")
    for item, mark in shared.items.items():
        given = [each.items[item] for each in results if each and same_work and item in each.items]
        if len(given) > 1 and len({each.score for each in given}) == 1:
            same_words = len({each.message for each in given}) == 1
            shared.items[item] = given[0] if same_words else replace(given[0], message=SEPARATELY)
        elif mark.status == "pending" and mark.max_score:
            shared.items[item] = replace(mark, message=SEPARATELY)
    return views.team_feedback(name, shared)


def _content(
    name: str, chapter: Chapter, feedback: views.Feedback, png: views.ReadPicture
) -> str | bytes:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in (".html", ".htm"):
        return views.feedback_page(chapter, feedback, png)
    if suffix == ".zip":
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", views.feedback_page(chapter, feedback, png))
        return stream.getvalue()
    text = views.feedback_text(chapter, feedback)
    if suffix == ".py":
        return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
    if suffix == ".ipynb":
        outputs = [{"output_type": "stream", "name": "stdout", "text": text}]
        shown = cell("code", "# Your feedback is below.")
        return notebook_source([shown | {"outputs": outputs + _pictures(feedback.result, png)}])
    return text


def _pictures(result: ChapterResult | None, png: views.ReadPicture) -> list[dict[str, object]]:
    outputs: list[dict[str, object]] = []
    for name, mark in result.items.items() if result else []:
        for whose, picture in (
            ("your code", mark.picture),
            ("the reference", mark.reference_picture),
        ):
            if picture and (data := png(picture)):
                image = {"image/png": base64.b64encode(data).decode(), "text/plain": picture.alt}
                outputs += [
                    {"output_type": "stream", "name": "stdout", "text": f"{name}, on {whose}:\n"},
                    {"output_type": "display_data", "data": image, "metadata": {}},
                ]
    return outputs
