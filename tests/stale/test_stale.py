"""Decisions whose files, code names or source are gone are pointed out, and never retired."""

import shutil

import pytest
from support.teamwork import decide

from whyso.base import git
from whyso.operations.stale.decisions import find
from whyso.operations.stale.hits import marked
from whyso.operations.stale.renames import followed
from whyso.operations.workspace import Workspace

CODE = "class PageCache:\n" + "".join(f"    setting_{number} = {number}\n" for number in range(20))


@pytest.fixture
def cached(repository):
    repository.write("src/cache/page.py", CODE)
    repository.write("src/main.py", "import os\n")
    repository.commit()
    return repository


def gone(place, base=""):
    return {each.entry.title: each.gone for each in find(Workspace(place.root), base)}


@pytest.mark.parametrize(
    ("ref", "name"),
    [
        ("src/cache/page.py:3", "src/cache/page.py"),
        ("./src/cache/", "src/cache"),
        ("src/cache/*.py", "src/cache"),
        ("page.py", "page.py"),
    ],
)
def test_a_removed_file_makes_its_decision_stale_but_leaves_it_in_force(cached, project, ref, name):
    made = decide(cached, "ttl", refs=[ref, "src/main.py"])
    decide(cached, "plan", refs=["src/planned.py", "https://example.com/a/b.html"])
    cached.commit()
    assert gone(cached) == {}
    cached.git("rm", "-rq", "src/cache")
    assert gone(cached) == {"Which ttl?": [name]}
    cached.commit()
    assert gone(cached) == gone(cached, "HEAD^") == {"Which ttl?": [name]}
    assert gone(cached, "HEAD") == {}
    assert project.show(made.id).entry.state == made.state


def test_renames_are_followed_to_their_end(cached):
    decide(cached, "ttl", refs=["src/cache/page.py", "src/cache/"])
    cached.commit()
    (cached.root / "src/cache/page.py").rename(cached.root / "src/pages.py")
    (cached.root / "src/cache").rmdir()
    assert gone(cached) == {}
    cached.commit()
    cached.git("mv", "src/pages.py", "src/html.py")
    cached.commit()
    assert gone(cached) == {}
    cached.git("rm", "src/html.py")
    cached.commit()
    assert gone(cached) == {"Which ttl?": ["src/cache/page.py", "src/cache"]}


def test_a_code_name_is_gone_once_no_code_has_it(cached, project):
    project.record(
        "PageCache or OtherCache?", chosen="Use PageCache on PostgreSQL", why="Small.", reversible=True
    )
    cached.commit()
    cached.write("src/cache/page.py", "")
    cached.write("src/main.py", "class PageCache: ...\n")
    cached.commit()
    assert gone(cached) == {}
    cached.write("src/main.py", "")
    cached.write("README.md", "We had a PageCache.\n")
    assert list(gone(cached).values()) == [["PageCache"]]
    cached.commit()
    assert list(gone(cached).values()) == list(gone(cached, "HEAD^").values()) == [["PageCache"]]


@pytest.mark.parametrize("chosen", ["Delete page.py and PageCache", "删除 page 模块和 PageCache"])
def test_a_decision_to_remove_something_is_not_stale_for_it(cached, project, chosen):
    project.record("Caching?", chosen=chosen, why="Unused.", reversible=True, refs=["src/cache/page.py"])
    cached.git("rm", "-rq", "src/cache")
    cached.commit()
    assert gone(cached) == {}


def test_prose_counts_only_when_all_its_files_are_gone(cached):
    for name, text in (("one", "src/cache/page.py"), ("both", "src/cache/page.py and src/main.py")):
        cached.write(
            f"docs/adr/000{len(name)}-{name}.md",
            f"# {name}\n\nStatus: Accepted\n\nRead/write goes in {text}.\n",
        )
    cached.git("rm", "-rq", "src/cache")
    cached.commit()
    assert gone(cached) == {"one": ["src/cache/page.py"]}


def test_a_ruling_or_an_outcome_that_names_the_file_ends_it(cached, project):
    first, second, third = (
        decide(cached, name, refs=["src/cache/page.py"]) for name in ("ttl", "key", "size")
    )
    cached.git("rm", "-rq", "src/cache")
    cached.commit()
    project.outcome(first.id, "Still holds without src/cache/page.py.")
    project.revise(second.id, chosen="No cache")
    project.outcome(third.id, "It was fast.")
    assert list(gone(cached)) == ["Which size?"]


def test_files_outside_a_sparse_checkout_are_not_gone(cached):
    decide(cached, "ttl", refs=["src/cache/page.py"])
    cached.commit()
    cached.git("sparse-checkout", "set", ".whyso")
    assert not (cached.root / "src").exists()
    assert gone(cached) == {}


def test_a_hit_says_so_and_the_next_search_asks_git_nothing(cached, monkeypatch):
    hits = [
        decide(cached, "ttl", refs=["src/cache/page.py"]),
        decide(cached, "plan", refs=["src/planned.py"]),
    ]
    cached.commit()
    workspace = Workspace(cached.root)
    assert marked(workspace, hits) == hits
    (cached.root / "src/cache/page.py").unlink()
    for _ in range(2):
        remarks = [hit.fields.get("Stale") for hit in marked(workspace, hits)]
        assert remarks == ["gone from the project: src/cache/page.py", None]
        monkeypatch.setattr(git, "run", None)


@pytest.mark.parametrize("to", ["adr", "L2"])
def test_a_promoted_text_is_stale_once_its_source_is_replaced(scratch, project, to):
    source = project.confirm(decide(scratch, "ttl").id)[0]
    copy = project.promote(source.id, to=to).entry
    assert find(Workspace(scratch.root)) == []
    successor = project.revise(source.id, chosen="1 hour")
    [stale] = find(Workspace(scratch.root))
    assert (stale.rule, stale.entry.path, stale.successor.id) == ("stale-promotion", copy.path, successor.id)


@pytest.fixture
def moved(cached):
    for subject, ref in (("ttl", "src/cache/page.py"), ("layout", "src/cache/"), ("style", "src/cache/*.py")):
        decide(cached, subject, refs=[ref])
    cached.commit()
    cached.git("mv", "src/cache", "src/store")
    cached.commit()
    return cached


def test_a_handoff_follows_a_rename_made_before_the_branch(moved):
    moved.git("switch", "-qc", "feature")
    moved.write("src/store/new.py", "pass\n")
    assert {each["title"] for each in moved.json("handoff")["governing"]} == {"Which layout?", "Which style?"}
    moved.append("src/store/page.py", "pass\n")
    assert len(moved.json("handoff")["governing"]) == 3


def test_refs_are_followed_to_their_present_names(moved, project):
    refs = {e.title: e.fields["Ref"].split(", ") for e in followed(Workspace(moved.root), project.list())}
    assert refs["Which ttl?"] == ["src/cache/page.py", "src/store/page.py"]
    assert "src/store" in refs["Which layout?"]


def test_a_folder_that_is_merged_into_a_larger_one_does_not_take_it_over(cached, project):
    cached.write("src/other.py", "import sys\n")
    decide(cached, "layout", refs=["src/cache/"])
    cached.commit()
    cached.git("mv", "src/cache/page.py", "src/page.py")
    cached.commit()
    shutil.rmtree(cached.root / "src/cache", ignore_errors=True)
    assert followed(Workspace(cached.root), project.list())[0].fields["Ref"] == "src/cache/, src/page.py"


def test_review_off_a_terminal_does_not_say_that_nothing_waits(cached):
    decide(cached, "ttl", refs=["src/main.py"], evidence=["https://example.com/spec"])
    cached.commit()
    assert "Nothing waits" in cached.run("review").stdout
    cached.git("rm", "-q", "src/main.py")
    cached.commit()
    said = cached.run("review").stdout
    assert "Stale: gone from the project: src/main.py" in said and "Nothing waits" not in said


def test_a_pruned_log_of_an_agent_tool_makes_nothing_stale(cached):
    cached.write(".squad/log/triage.md", "We met.\n")
    decide(cached, "release", why="The details are in .squad/log/triage.md.")
    cached.commit()
    cached.git("rm", "-q", ".squad/log/triage.md")
    cached.commit()
    assert gone(cached) == {}
