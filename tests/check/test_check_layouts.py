"""`check` and the merge driver compare meaning, under the real formatters."""

import shutil
import subprocess
import sys

import pytest
from support.teamwork import HEADER, decide, entry, register_driver

from whyso import Project
from whyso.operations.append_only.compare import first_violation

FORMATTERS = {
    "prettier": ["prettier", "--write"],
    "prettier-wrapping": ["prettier", "--prose-wrap", "always", "--print-width", "50", "--write"],
    "mdformat": [sys.executable, "-m", "mdformat", "--wrap", "60"],
    "markdownlint": ["markdownlint", "--fix"],
}
REASON = "Two reasons, for __init__.py and build/*/tmp/*:\n* it is unused\n* 缓存五分钟，只读页面不受影响，所以先这样处理"
BY_HAND = entry(
    1, "*big* cache.", Justification="See https://example.com/a_b, and __not__ a * b.", Ref="a.py"
)


def reformat(place, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    paths = place.git("ls-files", "*.md").split()
    subprocess.run([shutil.which(command[0]), *command[1:], *paths], cwd=place.root, capture_output=True)
    assert place.git("diff", "--name-only")


def errors(place, base=""):
    return [(each.rule, each.message) for each in Project(place.root).check(base) if each.severity == "error"]


def states(place):
    return {each.id: each.state for each in Project(place.root).list(n=0)}


@pytest.fixture
def recorded(repository):
    repository.write("DECISIONS.md", HEADER + BY_HAND + entry(2, "queue", Supersedes="Q1 — slow"))
    project = Project(repository.root)
    first = decide(
        repository, "paint", why=REASON, refs=[f"src/some/long/path/{n}_file.py" for n in range(5)]
    )
    project.revise(first.id, chosen="tar", why=REASON)
    project.note("Clock: UTC.", conclusion=REASON, rules=["Convert *all* times"], tags=["a_b"])
    repository.commit()
    return repository


@pytest.mark.parametrize("command", FORMATTERS.values(), ids=FORMATTERS)
def test_another_layout_passes_and_an_edit_within_it_fails(recorded, command):
    reformat(recorded, command)
    assert errors(recorded) == []
    text = recorded.read("DECISIONS.md")
    recorded.write("DECISIONS.md", text.replace("_file.py", "_moved.py"))
    assert errors(recorded) == []
    recorded.write("DECISIONS.md", text.replace("unused", "used", 1))
    assert [rule for rule, _ in errors(recorded)] == ["entry-edited"]


@pytest.mark.parametrize("command", FORMATTERS.values(), ids=FORMATTERS)
def test_branches_that_were_formatted_differently_merge_cleanly(recorded, command):
    register_driver(recorded)
    expected = {}
    for branch, formatter in (("one", command), ("two", FORMATTERS["prettier-wrapping"])):
        recorded.git("switch", "-qc", branch, "main")
        first = decide(recorded, f"{branch} rope", why=REASON)
        Project(recorded.root).confirm(first.id)
        Project(recorded.root).note(f"Tide {branch}", conclusion=REASON)
        expected |= states(recorded)
        reformat(recorded, formatter)
        recorded.commit()
    recorded.git("merge", "-q", "--no-edit", "one")
    assert states(recorded) == expected
    assert errors(recorded, "main") == []
    assert recorded.read("DECISIONS.md").count("## Q") == 8


def test_a_change_of_layout_that_changes_how_an_entry_is_read_is_an_edit():
    text = HEADER + entry(1, "cache", Outcome="escalated")
    assert first_violation("DECISIONS.md", text, text.replace("**Outcome:**", r"\*\*Outcome:\*\*"))


def test_a_damaged_entry_that_may_be_open_fails_the_gate(repository):
    repository.git("switch", "-qc", "feature")
    decide(repository, "paint")
    repository.write("DECISIONS.md", repository.read("DECISIONS.md").partition("**Recorded")[0])
    repository.commit()
    assert [rule for rule, _ in errors(repository, "main")] == ["incomplete"]
