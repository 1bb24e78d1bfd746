"""Rules of the code's layout that import-linter cannot state."""

import ast

from support.paths import CHECKOUT


def test_only_the_index_and_search_run_sql():
    source = CHECKOUT / "src/whyso"
    uses = [
        f"{path.relative_to(source)}:{node.lineno}"
        for path in source.rglob("*.py")
        if path.relative_to(source).parts[0] not in ("index", "search")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("database", "select")
    ]
    assert uses == []
