"""Runs a student's file one top-level statement at a time, skipping those that fail."""

import __future__

import ast
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from robocourse.model.submission import Block, Source, Submission
from robocourse.runner import analysis
from robocourse.runner.analysis import IMPORT_SECONDS, Definition, Import
from robocourse.runner.magics import QuietShell, as_python, magic_in
from robocourse.runner.messages import Load, Running, SkipKind, Skipped
from robocourse.runner.own_modules import OwnModules
from robocourse.runner.statements import Statement, place, statements_of

MODULE_NAME = "submission"
INDENTED_IMPORT = re.compile(r"^[ \t]+(import|from) ", re.MULTILINE)


@dataclass
class Program:
    """A submission that has been loaded."""

    module: ModuleType
    other_modules: list[ModuleType] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # a name, and why it was never defined
    uses: dict[str, set[str]] = field(default_factory=dict)  # a name, and the names in its code
    # For each file name in its code objects: the cell, and the path if it is not the main file.
    origins: dict[str, tuple[int | None, str]] = field(default_factory=dict)

    def origin(self, error: BaseException) -> tuple[str, str]:
        """The deepest place in the student's files that `error` passed, and its owner's name."""
        found = "", ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if (file := frame.f_code.co_filename) in self.origins:
                found = place(line, *self.origins[file]), frame.f_code.co_qualname.split(".")[0]
        return found


def load_here(source: Source | Path, file_name: str = "") -> Program:
    """Load into this process, with no limits: for trusted code, labs and debuggers."""
    if isinstance(source, Path):
        source, file_name = Submission.read(source).source(), str(source)
    return FileLoader(Load(as_python(source), [], [], frozenset(), False), file_name).load()


def describe(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text[:500].strip()}".removesuffix(": ")


class FileLoader:
    def __init__(
        self,
        request: Load,
        file_name: str,
        announce: Callable[[Running], None] = lambda running: None,
        printer: Callable[..., None] = print,
    ) -> None:
        """`announce` hears of each statement that might hang, before it runs."""
        self._request, self._file_name = request, file_name
        self._announce, self._printer = announce, printer
        self._program = Program(ModuleType(MODULE_NAME))

    def load(self) -> Program:
        program, source = self._program, self._request.source
        sys.modules[MODULE_NAME] = program.module  # dataclasses look their module up
        linecache.checkcache(self._file_name)
        OwnModules(list(source.modules), self._run_module).install()
        self._run_file(program.module, source.blocks, path="")
        self._announce = lambda running: None  # a module that is imported later is part of a call
        return program

    def _run_module(self, module: ModuleType, path: str) -> None:
        self._program.other_modules.append(module)
        self._run_file(module, [Block(None, self._request.source.modules[path])], path)

    def _run_file(self, module: ModuleType, blocks: list[Block], path: str) -> None:
        vars(module).update(
            __file__=path or self._file_name,
            input=_no_input,
            print=self._printer,
            get_ipython=QuietShell,
        )
        with warnings.catch_warnings(action="ignore"):
            statements = [each for block in blocks for each in statements_of(block)]
        nodes = [each.node for each in statements if each.node]
        plotting, needed = analysis.plotting_names(nodes), set(nodes)
        if self._request.needed_only:
            needed = analysis.needed_among(nodes, self._names_that_matter(path))
        future = 0
        for index, statement in enumerate(statements):
            node, where = statement.node, place(statement.line, statement.cell, path)
            if node is None:
                self._skip(statement, where, SkipKind.UNLOADABLE, statement.problem)
            elif isinstance(node, ast.ImportFrom) and node.module == "__future__":
                future = __future__.annotations.compiler_flag
            elif analysis.is_course_tool(node) or analysis.only_imports(node, plotting):
                continue
            elif reason := _harmless(node, plotting):
                self._skip(statement, where, SkipKind.HARMLESS, reason)
            elif node in needed and self._may_run(f"{path}:{index}", where, node):
                self._run(module, statement, node, path, future)
        if any(INDENTED_IMPORT.search(block.text) for block in blocks):
            self._import_ahead(statements, path)

    def _names_that_matter(self, path: str) -> set[str]:
        names = {*self._request.exercises, *self._request.answers}
        if path:  # any name that the main file mentions may be one of this module's
            for block in self._request.source.blocks:
                names.update(re.findall(r"\w+", block.text))
        return names

    def _may_run(self, key: str, where: str, node: ast.stmt) -> bool:
        if key in self._request.skip:
            return False
        if seconds := analysis.allowance(node):
            self._announce(Running(key, where, seconds))
        return True

    def _run(
        self, module: ModuleType, statement: Statement, node: ast.stmt, path: str, future: int
    ) -> None:
        file = path or (self._file_name if statement.cell is None else f"<cell {statement.cell}>")
        self._program.origins[file] = statement.cell, path
        names, where = vars(module), place(statement.line, statement.cell, path)
        exercises = {n: names[n] for n in self._request.exercises if callable(names.get(n))}
        try:
            code = compile(ast.Module([node], []), file, "exec", future, dont_inherit=True)
            exec(code, names)
        except KeyboardInterrupt:
            raise
        except SystemExit:
            self._skip(statement, where, SkipKind.FAILED, "it exits the program")
        except BaseException as error:
            vital = isinstance(node, Definition) or isinstance(error, ImportError | SyntaxError)
            kind = SkipKind.UNLOADABLE if vital else SkipKind.FAILED
            self._skip(statement, where, kind, describe(error))
        else:
            for name in _bound_by(node):
                self._program.uses[name] = analysis.names_in(code)
        for name, function in exercises.items():
            if not callable(names.get(name)):
                names[name] = function
                text = (
                    f"{where.capitalize()} replaces the function {name} with a value. "
                    "The function was kept. Give the value another name."
                )
                self._program.skipped.append(Skipped(SkipKind.FAILED, text))

    def _import_ahead(self, statements: list[Statement], path: str) -> None:
        """Imports inside functions are done now, so that they use none of an exercise's time."""
        for index, statement in enumerate(statements):
            if not isinstance(statement.node, Definition):
                continue
            for node in analysis.imports_inside(statement.node):
                for name in set(analysis.modules_of(node)) - sys.modules.keys():
                    key = f"{path}:{index}:{name}"
                    if key not in self._request.skip and not name.startswith("matplotlib"):
                        where = place(node.lineno, statement.cell, path)
                        self._announce(Running(key, where, IMPORT_SECONDS))
                        with suppress(Exception):  # it fails again if the function gets that far
                            __import__(name)

    def _skip(self, statement: Statement, where: str, kind: SkipKind, reason: str) -> None:
        self._program.skipped.append(Skipped(kind, f"Skipped {where}: {reason}."))
        names = {statement.defines} if statement.defines else set()
        if isinstance(statement.node, Import):
            names = analysis.imported(statement.node)
        for name in names:
            self._program.broken[name] = f"{reason} ({where})"


def _harmless(node: ast.stmt, plotting: set[str]) -> str | None:
    """Why the statement is of no use here, if it is not."""
    if magic := magic_in(node):
        return f"`{magic[:60]}` is for Jupyter or a shell, not Python"
    if plotting and not isinstance(node, Definition) and analysis.mentioned(node) & plotting:
        return "it draws a plot, and nobody is here to see it"
    return None


def _bound_by(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Assign(value=ast.Name() | ast.Lambda() | ast.Attribute()):
            return [each.id for each in node.targets if isinstance(each, ast.Name)]
    return []


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has nobody to ask")
