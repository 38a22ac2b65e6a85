"""What can be told about top-level statements without running them."""

import ast
import sys
from collections.abc import Collection, Iterable
from types import CodeType

IMPORT_SECONDS, ASSIGNMENT_SECONDS, OTHER_SECONDS = 20.0, 1.0, 0.3
Import = ast.Import | ast.ImportFrom
Definition = ast.FunctionDef | ast.ClassDef


def allowance(node: ast.stmt) -> float:
    """Seconds that the statement may take, or 0 if it can take no time worth watching."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assign(value=ast.Constant()):
            return 0
        case ast.AnnAssign(value=ast.Constant() | ast.UnaryOp(operand=ast.Constant())):
            return 0
        case ast.FunctionDef(decorator_list=[], args=arguments) if all(
            isinstance(default, ast.Constant) for default in arguments.defaults
        ):
            return 0
        case ast.Import(names=names) if all(each.name in sys.modules for each in names):
            return 0
    if any(isinstance(each, Import) for each in ast.walk(node)):
        return IMPORT_SECONDS
    binds = isinstance(node, ast.Assign | ast.AnnAssign | Definition)
    return ASSIGNMENT_SECONDS if binds else OTHER_SECONDS


def needed_among(nodes: list[ast.stmt], wanted: Collection[str]) -> set[ast.stmt]:
    """The imports, the definitions, and each statement that sets a name which they may read."""
    needed: set[ast.stmt] = {node for node in nodes if isinstance(node, Import | Definition)}
    names = set(wanted).union(*map(_read_from_outside, needed))
    changes = {node: _changed_by(node) for node in nodes if node not in needed}
    while found := [node for node, changed in changes.items() if changed & names]:
        for node in found:
            needed.add(node)
            names |= mentioned(node) - _loop_variables(node)
            del changes[node]
    return needed


def plotting_names(nodes: list[ast.stmt]) -> set[str]:
    """Matplotlib's names, unless a definition uses them. Importing it is slower than grading."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, Import) and all(m.startswith("matplotlib") for m in modules_of(node)):
            names |= imported(node)
    if names and any(mentioned(n) & names for n in nodes if isinstance(n, Definition)):
        return set()
    return names


def is_course_tool(node: ast.stmt) -> bool:
    """A notebook's `lab.check(…)` or otter's `grader.check(…)`, which is not the student's work."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="lab" | "grader")))):
            return True
    return False


def only_imports(node: ast.stmt, names: set[str]) -> bool:
    return isinstance(node, Import) and imported(node) <= names


def imports_inside(node: ast.stmt) -> list[Import]:
    return [each for each in ast.walk(node) if isinstance(each, Import)]


def modules_of(node: Import) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [node.module] if node.module and not node.level else []
    return [each.name for each in node.names]


def imported(node: Import) -> set[str]:
    return {each.asname or each.name.split(".")[0] for each in node.names}


def mentioned(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def names_in(code: CodeType) -> set[str]:
    """The global names and the attributes in compiled code, at any depth."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def calls_between(exercises: Iterable[str], uses: dict[str, set[str]]) -> dict[str, list[str]]:
    """The exercises that each one mentions, itself or through the student's own helpers."""
    exercises, calls = list(exercises), {}
    for exercise in exercises:
        reached, waiting = {exercise}, [exercise]
        while waiting:
            for name in uses.get(waiting.pop(), set()) - reached:
                reached.add(name)
                if name not in exercises:
                    waiting.append(name)
        calls[exercise] = [name for name in exercises if name in reached and name != exercise]
    return calls


def _read_from_outside(node: ast.stmt) -> set[str]:
    """A function's own parameters and variables have nothing to do with the top level's."""
    if not isinstance(node, ast.FunctionDef):
        return mentioned(node)
    inside = list(ast.walk(node))
    local = {each.arg for each in inside if isinstance(each, ast.arg)}
    local |= {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    declared = {name for each in inside if isinstance(each, ast.Global) for name in each.names}
    return (mentioned(node) - local) | declared | mentioned(node.args)


def _changed_by(node: ast.stmt) -> set[str]:
    """Names that it assigns to, assigns into, or calls a method of for its effect."""
    changed: set[str] = set()
    for each in ast.walk(node):
        match each:
            case ast.Name(ctx=ast.Store()):
                changed.add(each.id)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changed |= mentioned(each.value)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)))):
                changed.add(owner)
            case ast.FunctionDef() | ast.ClassDef():
                changed.add(each.name)
            case ast.Import() | ast.ImportFrom():
                changed |= imported(each)
    return changed


def _loop_variables(node: ast.stmt) -> set[str]:
    loops = (each for each in ast.walk(node) if isinstance(each, ast.For | ast.comprehension))
    return {name for loop in loops for name in mentioned(loop.target)}
