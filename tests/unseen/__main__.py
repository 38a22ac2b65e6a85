"""`python -m unseen [BATCH [CHAPTER ...]]` prints notable answers, and the figures."""

import os
import sys
from collections import Counter

from robocourse.threads import ONE_THREAD

os.environ.update(ONE_THREAD)

from robocourse.model.course import Course
from support import ROOT

from unseen import NEWEST, graded_batch


def verdicts(each):
    passed = each.mark.status == "passed"
    if each.is_right:
        yield "right"
        if not passed:
            yield "RIGHT BUT LOSES MARKS"
    else:
        yield "wrong"
        if passed:
            yield "WRONG WITH FULL MARKS"
        elif each.mark.status == "pending":
            yield "LEFT TO A TA"
        else:
            yield "DIAGNOSED" if each.mark.mistake else "UNDIAGNOSED"
            if each.mark.score == 0 < each.mark.max_score:
                yield "no marks"
    if passed != (each.checked.status == "passed"):
        yield "CHECK DISAGREES"
    elif each.mark.mistake != each.checked.mistake:
        yield "CHECK NAMES ANOTHER CAUSE"
    if each.others_lost:
        yield "COSTS OTHER EXERCISES"


def main(batch=NEWEST, *names):
    counts = Counter()
    for chapter in Course.load(ROOT).chapters(list(names)):
        for each in graded_batch(batch, chapter, "a secret for unseen answers"):
            counts.update(found := list(verdicts(each)))
            if notable := [verdict for verdict in found if verdict.isupper()]:
                print(f"{', '.join(notable)}: {chapter.name} {each.answer.exercise}", end="__")
                print(f"{each.answer.name} {' '.join(each.others_lost)}\n  bug: {each.bug}")
                print(f"  told ({each.mark.mistake}): {each.mark.message}", flush=True)
    print(*(f"{count:5} {verdict.lower()}" for verdict, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
