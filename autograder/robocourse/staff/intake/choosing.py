"""Finds the work among a student's files, by what is in them."""

from dataclasses import dataclass

from robocourse.course.chapter import Chapter
from robocourse.files import read_text
from robocourse.sandbox.source import MAX_FILE_BYTES, UnreadableError, blocks_of, defined_in
from robocourse.staff.authoring.leaks import squeeze
from robocourse.staff.authoring.stubs import todo_text
from robocourse.staff.intake.archive import Entry, unpacked

CODE = (".py", ".ipynb", ".py.txt")


@dataclass
class Choice:
    path: str
    data: bytes
    defined: int  # how many of the chapter's exercises
    attempted: int
    code: str
    flag: str = ""


class Chooser:
    def __init__(self, chapter: Chapter) -> None:
        self._chapter, self._blank = chapter, squeeze(read_text(chapter.stub))

    def choose(self, entries: list[Entry]) -> Choice | None:
        """The most complete file. If none is this chapter's, one whose result can say why."""
        files = [entry for entry in unpacked(entries) if entry.parts[-1] not in ("", ".git")]
        code = [entry for entry in files if entry.path.lower().endswith(CODE)]
        best, edited = None, {}
        for entry in code or files[:1]:
            choice = self._read(entry)
            if choice.attempted and 2 * choice.defined >= len(self._chapter.exercises):
                edited[choice.code] = choice.path
            if best is None or self._rank(choice) > self._rank(best):
                best = choice
        if best and (rivals := [path for text, path in edited.items() if text != best.code]):
            best.flag = f"Different edited files: graded {best.path}, not {', '.join(rivals[:5])}."
        return best

    def _read(self, entry: Entry) -> Choice:
        # Past the limit, a stand-in of that length gets the judge's own refusal.
        data = entry.read() if entry.size <= MAX_FILE_BYTES else bytes(MAX_FILE_BYTES + 1)
        try:
            blocks = blocks_of(data)
        except UnreadableError:
            blocks = []
        text = "\n".join(block.text for block in blocks)
        names = defined_in(blocks) & {each.name for each in self._chapter.exercises}
        stubs = sum(todo_text(name) in text for name in names)
        code = squeeze(text)
        # An answer may sit above the stub's line, so any edit counts for something.
        attempted = len(names) - stubs or int(bool(names) and code != self._blank)
        return Choice(entry.path, data, len(names), attempted, code)

    def _rank(self, choice: Choice) -> tuple[int, int, bool, int]:
        expected = choice.path.endswith(self._chapter.stub.name)
        return choice.attempted, choice.defined, expected, len(choice.code)
