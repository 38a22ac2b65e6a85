"""Small mechanical changes to the reference. Nobody picks them, so they test the tests."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator

from robocourse.files import read_text
from robocourse.model.chapter import Chapter
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.stubs import definitions, parse, solution_regions

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
PAIRS = "max/min argmax/argmin amax/amin maximum/minimum sum/mean any/all zeros/ones floor/ceil"
OPPOSITES = dict(p.split("/")[::step] for p in PAIRS.split() for step in (1, -1))
SYMMETRIC = {"max", "min", "maximum", "minimum", "logaddexp", "hypot", "dot", "isclose"}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue)


def mutants(chapter: Chapter) -> list[Answer]:
    """Each is named by its change, such as `axis=1 → axis=2`, with a number if that repeats."""
    source = read_text(chapter.reference)
    regions = solution_regions(source, chapter.reference)
    solved = {line for region in regions for line in range(region.first + 1, region.last + 1)}
    nodes, found = definitions(parse(source, chapter.reference)), []
    for exercise in chapter.exercises:
        tree, seen = nodes[exercise.name], Counter[str]()
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        for node in (n for n in ast.walk(tree) if getattr(n, "lineno", 0) in solved):
            around = parents[node] if isinstance(node, ast.Constant) else node
            for change in _changes(node):
                name = f"{_brief(around)} → {_brief(replaced(around, node, change))}"
                seen[name] += 1
                if seen[name] > 1:
                    name += f" ({seen[name]})"
                code = ast.unparse(replaced(tree, node, change))
                found.append(Answer(exercise.name, name, code))
    return found


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in OPERATORS.get(type(comparison), []):
                    yield but(ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(value=int(whole)):
            yield from map(ast.Constant, (whole + 1, whole - 1))
        case ast.Constant(value=float(number)):
            yield ast.Constant(2 * number or 1.0)
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield but(attr=OPPOSITES[name])
        case ast.Name(id=name, ctx=ast.Load()) if name in ("max", "min", "any", "all"):
            yield but(id=OPPOSITES[name])
        case ast.Call(func=function, args=args):
            if ast.unparse(function).rpartition(".")[2] not in SYMMETRIC:
                for i in range(len(args) - 1):
                    if ast.dump(args[i]) != ast.dump(args[i + 1]):
                        yield but(args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
        yield but(left=node.right, right=node.left)
    if isinstance(node, DROPPABLE):
        yield ast.Pass()


def replaced(tree: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    return copy.deepcopy(tree, {id(old): new})


def _brief(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
