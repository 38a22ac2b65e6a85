"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ChapterName = Annotated[str, Argument(metavar="CHAPTER", help="3, ch03 or ch03_bellman.")]
ChapterOrHere = Annotated[
    str | None, Argument(metavar="CHAPTER", help="3, ch03 or ch03_bellman; in its folder, nothing.")
]
ChapterNames = Annotated[
    list[str] | None, Argument(metavar="CHAPTER", help="All of them, if none is named.")
]
File = Annotated[Path | None, Option(help="Use this file instead of the chapter's own.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Run submissions with all your own rights, in no sandbox.")
]
