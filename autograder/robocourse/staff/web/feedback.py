"""One student's feedback page."""

import base64
from collections.abc import Callable, Sequence

from markupsafe import Markup

from robocourse.course.chapter import Chapter
from robocourse.judge.results import Picture, Result
from robocourse.staff.web.html import render


def feedback_page(
    chapter: Chapter,
    result: Result,
    name: str,
    final: float | None,
    adjustments: Sequence[str],
    png: Callable[[Picture], bytes],
) -> str:
    def source(picture: Picture) -> Markup:
        return Markup(f"data:image/png;base64,{base64.b64encode(png(picture)).decode()}")

    return render(
        "feedback.html",
        chapter=chapter,
        titles={item.name: item.title for item in chapter.items},
        result=result,
        name=name,
        final=final,
        adjustments=adjustments,
        source=source,
    )
