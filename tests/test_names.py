import ast
from collections import Counter

from support import ROOT

# nbgrader's and otter's configuration files name these plugins.
FIXED = {"Judge"}


def test_no_class_name_means_two_things():
    files = [*(ROOT / "autograder").rglob("*.py"), *(ROOT / "shared").rglob("*.py")]
    trees = (ast.parse(path.read_text("utf-8")) for path in files)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert {name for name, count in names.items() if count > 1} == FIXED
