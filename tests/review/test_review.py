"""`review` covers every local worktree, and takes one key for each entry on a terminal."""

import os
import subprocess
import time

import pytest
from support.teamwork import decide, entry, worktree

from whyso.operations.review.queue import review
from whyso.operations.workspace import Workspace


def on_a_terminal(place, *steps):
    """Each step is a prompt and what is then typed. Gives all that was shown."""
    import termios

    ours, theirs = os.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["whyso", "review"], cwd=place.root, start_new_session=True, **ends) as walk:
        shown = b""
        for prompt, typed in steps:
            seen = len(shown)
            while prompt.encode() not in shown[seen:]:
                shown += os.read(ours, 4096)
            # Switching to single keys drops what was typed before it.
            while len(typed) == 1 and termios.tcgetattr(ours)[3] & termios.ICANON:
                time.sleep(0.01)
            os.write(ours, typed.encode())
        assert walk.wait() == 0
    return " ".join(shown.decode().split())


def test_each_worktrees_entries_show_once_with_their_branch(repository):
    shared = decide(repository, "cache")
    repository.commit()
    tree = worktree(repository, "feature")
    asked = decide(tree, "table to drop", risks=["data-loss"])
    entries = repository.json("review")["entries"]
    assert [(each["id"], each["fields"].get("Branch")) for each in entries] == [
        (asked.id, "feature"),
        (shared.id, None),
    ]
    assert (repository.root / entries[0]["path"]).is_file()
    assert "feature" in repository.run("review").stdout
    repository.run("confirm", shared.id)
    assert [each.id for each in review(Workspace(repository.root))] == [asked.id]


def test_the_folder_above_several_repositories_covers_them_all(scratch):
    for name in ("api", "web"):
        scratch.git("init", "-q", name)
        decide(scratch.at(scratch.root / name), f"{name} cache")
    assert [each["fields"]["Repository"] for each in scratch.json("review")["entries"]] == ["api", "web"]
    assert sorted(os.listdir(scratch.root)) == ["api", "web"]


def test_a_journal_that_cannot_be_read_is_no_empty_queue(scratch):
    scratch.write("DECISIONS.md", b"## Q\n\n**Question:** Caf\xe9?\n**Outcome:** escalated\n")
    done = scratch.run("review")
    assert "Nothing waits" not in done.stdout and "DECISIONS.md" in done.stderr


def test_a_lost_entry_means_that_something_waits(repository):
    made = decide(repository, "table to drop", risks=["data-loss"])
    (repository.root / "DECISIONS.md").unlink()
    text = repository.run("review").stdout
    assert made.id in text and "whyso restore" in text and "Nothing waits" not in text
    assert [each["id"] for each in repository.json("review")["lost"]] == [made.id]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_one_key_accepts_a_proposal_or_keeps_a_stale_decision(repository, project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    repository.write("old.py", "ttl = 1\n")
    ruling = project.revise(decide(repository, "cache").id, chosen="no cache", why="It hid a fault.")
    stale = decide(repository, "port", refs=["old.py"], evidence=["old.py"])
    repository.commit()
    tree = worktree(repository, "feature")
    asked = decide(tree, "cache", chosen="a small cache", refs=["src/cache.py"])
    repository.git("rm", "-q", "old.py")
    shown = on_a_terminal(repository, ("[q]uit", "y"), ("[q]uit", "k"), ("Closed 2 of 2", ""))
    for words in (
        "Ref: src/cache.py",
        "feature",
        f"In force now: {ruling.id}",
        "It hid a fault.",
        "Branch: main",
    ):
        assert words in shown
    assert tree.json("show", tree.json("show", asked.id)["in_force"])["fields"]["Chosen"] == "a small cache"
    assert "Still holds without old.py" in project.show(stale.id).entry.fields["Observed"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_one_key_upholds_a_ruling_against_an_agents_rival(scratch, project):
    ruling = project.revise(decide(scratch, "cache").id, chosen="no cache")
    scratch.append("DECISIONS.md", entry("2099-01-01", "cache", Chosen="two caches"))
    on_a_terminal(scratch, ("[q]uit", "u"), ("Closed 1 of 1", ""))
    assert not project.review() and project.show(ruling.id).in_force.choice == "no cache"
