"""Finds where one file refers to others: its imports, its links and its quoted names."""

import ast
import html
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from robocourse.staff.authoring.readable import decoded, strings_in

LINKS = (
    r"\]\(\s*<([^>]+)>",  # [text](<a name with spaces>)
    r"\]\(\s*((?:[^\s()]|\([^\s()]*\))+)",  # [text](name "title")
    r"(?m)^\s*\[[^\]]+\]:\s*<?([^\s>]+)",  # [label]: name
    r"""(?i)\b(?:src|href)\s*=\s*["']([^"']+)""",  # <img src="name">
    r"""(?i)\b(?:src|href)=([^\s"'>]+)""",  # <img src=name>
)


@dataclass
class Mentions:
    """Neither set is checked against the disk, so most of their entries name no file."""

    paths: set[str] = field(default_factory=set)  # each starts from the mentioning file's folder
    strings: set[str] = field(default_factory=set)  # each may be a file's name, or its path's end


def mentions_in(path: Path, data: bytes) -> Mentions:
    found = Mentions()
    # A file that does not parse mentions nothing. If it must parse, `validate` reports it.
    with suppress(SyntaxError, ValueError, KeyError, TypeError):
        match path.suffix.lower():
            case ".py":
                _add_code(found, decoded(data))
            case ".md" | ".html" | ".htm":
                found.paths.update(_links(decoded(data)))
            case ".toml":
                found.strings.update(strings_in(tomllib.loads(decoded(data))))
            case ".ipynb":
                for cell in json.loads(data)["cells"]:
                    source = "".join(cell["source"])
                    if cell["cell_type"] == "code":
                        with suppress(SyntaxError):
                            _add_code(found, re.sub(r"(?m)^[%!].*", "", source))
                    else:
                        found.paths.update(_links(source))
    return found


def _links(text: str) -> Iterator[str]:
    shown = re.sub(r"(?s)<!--.*?-->", "", text)
    for pattern in LINKS:
        for target in re.findall(pattern, shown):
            yield unquote(re.split("[#?]", html.unescape(target))[0])


def _add_code(found: Mentions, source: str) -> None:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                for alias in names:
                    found.paths.update(_module_files(alias.name))
            case ast.ImportFrom(module=module, names=names, level=level):
                package = "." * level + (f"{module}." if module else "")
                for alias in names:  # each may be a module itself
                    found.paths.update(_module_files(package + alias.name))
            case ast.Call() if ast.unparse(node.func).endswith(("import_from", "import_module")):
                for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
                    if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                        found.strings.update(_module_files(argument.value))
            case ast.Constant(value=str(text)):
                found.strings.add(text)


def _module_files(name: str) -> Iterator[str]:
    """The files that importing `name` may run. For `.a.b`, those of `a` and of `a/b`."""
    dots = len(name) - len(name.lstrip("."))
    path = "../" * max(dots - 1, 0)
    for part in name.lstrip(".").split("."):
        yield from (f"{path}{part}.py", f"{path}{part}/__init__.py")
        path += f"{part}/"
