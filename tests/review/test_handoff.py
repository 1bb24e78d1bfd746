"""`handoff` lists what was added, in the order in which a person should read it."""

import html

import pyromark
import pytest
from support.teamwork import HEADER, decide, entry, join_team, worktree

from whyso import RefusedError
from whyso.operations.handoff import handoff
from whyso.operations.journal.rulings import confirm
from whyso.operations.workspace import Workspace


def assumed(place, base=""):
    return [each.title for each in handoff(Workspace(place.root), base).assumptions]


def test_escalations_come_first_then_assumptions_then_a_count(repository):
    decide(repository, "old matter")
    repository.commit()
    repository.git("checkout", "-qb", "feature")
    made = decide(repository, "cache", refs=["src/cache.py"])
    repository.commit()
    decide(repository, "port", evidence=["https://example.com/spec"])
    decide(repository, "table to drop", risks=["data-loss"])
    text = repository.run("handoff").stdout
    assert text == repository.run("handoff", "--base", "main").stdout
    assert text.index("table to drop") < text.index("Which cache?") < text.index("1 other entry was added")
    assert "It is the simplest cache." in text and "src/cache.py" in text
    assert f"[{made.id}](DECISIONS.md#L{made.line})" in text and "old matter" not in text


def test_a_ruling_that_an_agent_relayed_is_listed(repository):
    first, second = decide(repository, "cache"), decide(repository, "queue")
    confirm(Workspace(repository.root), first.id)
    repository.run("confirm", second.id)
    data = repository.json("handoff")
    assert [each["title"] for each in data["relayed"]] == ["Which queue?"] and not data["assumptions"]
    assert "relayed by an agent" in data["markdown"]


def test_on_the_default_branch_it_covers_what_is_not_pushed(repository, tmp_path):
    decide(repository, "cache")
    repository.commit()
    assert assumed(repository) == ["Which cache?"]
    decide(repository, "queue")
    assert assumed(repository) == ["Which queue?"]
    repository.git("clone", "-q", repository.root, tmp_path / "clone")
    clone = repository.at(tmp_path / "clone")
    decide(clone, "lock")
    clone.commit()
    decide(clone, "port")
    assert assumed(clone) == ["Which lock?", "Which port?"]


def test_outside_git_it_covers_the_last_day(scratch):
    scratch.write("DECISIONS.md", HEADER + entry("2020-01-05", "old matter", Outcome="assumed"))
    assert "No open assumptions" in scratch.run("handoff").stdout
    decide(scratch, "cache")
    assert assumed(scratch) == ["Which cache?"]


def test_a_teams_staged_entries_count_once_and_a_fold_adds_none(repository):
    join_team(repository)
    tree = worktree(repository, "feature")
    decide(tree, "cache")
    tree.commit()
    assert assumed(tree) == ["Which cache?"]
    repository.git("merge", "feature")
    repository.run("merge")
    assert assumed(repository, "HEAD") == []


def test_users_text_stays_text(scratch):
    why = "<img src=x onerror=y> **b** _i_ `c` ![a](b) ~~s~~ &amp; a|b \\ snake_case\n# Head\n- item"
    decide(scratch, "cache", why=why, evidence=["ask @octocat"], refs=["https://example.com/a_b_?c=1&d=2"])
    page = pyromark.html(
        handoff(Workspace(scratch.root)).markdown, options=pyromark.Options.ENABLE_STRIKETHROUGH
    )
    assert f"Why: {html.escape(' '.join(why.split()))}</li>" in page
    assert '<a href="https://example.com/a_b_?c=1&amp;d=2">' in page and "@octocat" not in page


def test_new_decisions_get_a_line_each_and_those_on_the_changed_files_are_named(repository):
    repository.write("src/cache.py", "ttl = 1\n")
    repository.write("src/pool.py", "size = 1\n")
    repository.write("SPEC.md", "Ports and queues.\n")
    old = confirm(Workspace(repository.root), decide(repository, "ttl", refs=["src/cache.py"]).id)[0]
    decide(repository, "pool", refs=["src/pool.py"])
    repository.commit()
    repository.git("checkout", "-qb", "feature")
    repository.git("mv", "src/cache.py", "src/pages.py")
    decide(repository, "port", evidence=["SPEC.md"], refs=["src/pages.py"])
    decide(repository, "queue", evidence=["SPEC.md"], impact="large")
    repository.write("docs/adr/0001-use-grpc.md", "# Use gRPC\n\nStatus: Accepted\n")
    data = repository.json("handoff")
    assert [each["title"] for each in data["decided"]] == ["Which queue?", "Use gRPC", "Which port?"]
    assert [(each["id"], each["fields"]["Files"]) for each in data["governing"]] == [(old.id, "src/cache.py")]
    assert "- **Which port?** the plain port · Evidence: SPEC.md · an agent's call (" in data["markdown"]
    assert "the plain ttl · Files: src/cache.py · ruled by Test (" in data["markdown"]


def test_since_makes_a_digest(repository):
    repository.write("DECISIONS.md", HEADER + entry("2020-01-05", "old matter", Ref="cache.py"))
    repository.write("cache.py", "ttl = 1\n")
    decide(repository, "port", evidence=["cache.py"])
    decide(repository, "cache")
    repository.commit()
    data = repository.json("handoff", "--since", "7d", "--link-base", "https://example.com/blob/main")
    titles = [[each["title"] for each in data[name]] for name in ("assumptions", "decided", "governing")]
    assert titles == [["Which cache?"], ["Which port?"], ["old matter"]]
    assert "](https://example.com/blob/main/DECISIONS.md#L" in data["markdown"]
    assert "not both" in repository.run("handoff", "--since", "7d", "--base", "main", status=2).stderr


def test_a_ruling_is_work_to_do_until_its_outcome(scratch, project):
    ruling = project.revise(decide(scratch, "cache", refs=["src/cache.py"]).id, chosen="no cache")
    to_do = project.handoff().markdown.partition("### Rulings to carry out\n\n")[2].partition("\n")[0]
    assert "no cache · Overrules: the plain cache · Ref: src/cache.py" in to_do
    project.outcome(ruling.id, "The cache is removed.")
    assert not project.handoff().to_carry_out


def test_an_escalation_comes_with_the_ruling_that_it_questions(scratch, project):
    project.revise(decide(scratch, "cache").id, chosen="no cache")
    decide(scratch, "cache", chosen="a small cache")
    assert "  - In force now: **Which cache?** no cache · ruled by Test (" in project.handoff().markdown


def test_an_agent_in_a_worktree_is_told_to_merge(repository):
    tree = worktree(repository, "feature")
    decide(tree, "cache")
    assert "Run `whyso merge`" in tree.run("handoff").stdout
    tree.run("merge")
    assert not tree.json("handoff")["needs_merge"]


def test_above_several_repositories_it_does_not_say_that_nothing_is_open(scratch):
    for name in ("api", "web"):
        scratch.git("init", "-q", name)
    decide(scratch.at(scratch.root / "api"), "cache")
    with pytest.raises(RefusedError, match="in one of them"):
        handoff(Workspace(scratch.root))


def test_a_git_ignored_record_stays_out_of_the_handoff(repository):
    repository.write(".gitignore", "docs/adr/0002-*\n")
    for name, title in (("0001-open", "Paint it red"), ("0002-private", "Sell the harbour")):
        text = f"# {title}\n\nStatus: accepted\nDate: 2026-01-02\n\n## Decision\n\n{title}, in .gitignore.\n"
        repository.write(f"docs/adr/{name}.md", text)
    said = repository.run("handoff", "--since", "2026-01-01").stdout
    assert "Paint it red" in said and "harbour" not in said
