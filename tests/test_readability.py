"""Rules of style that ruff has no check for."""

import ast
from collections import Counter

from tests.stage import ROOT

MODULES = {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in (ROOT / "voiced").rglob("*.py")}


def test_no_class_name_means_two_things():
    names = Counter(node.name for module in MODULES.values() for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_each_assignment_has_its_own_line():
    def is_several(node):
        is_parallel = isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple)
        return is_parallel or len(node.targets) > 1

    found = [
        f"{path}:{node.lineno}"
        for path, module in MODULES.items()
        for node in ast.walk(module)
        if isinstance(node, ast.Assign) and is_several(node)
    ]
    assert found == []
