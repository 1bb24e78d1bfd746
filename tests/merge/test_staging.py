"""Where entries wait in a worktree or on a team's branch, and how `merge` folds them in."""

import os

import pytest
from support.teamwork import HEADER, TOKEN, decide, entry, join_team, register_driver, worktree

from whyso.base import files
from whyso.base.errors import RefusedError
from whyso.operations.daily.note import note
from whyso.operations.journal.rulings import revise
from whyso.operations.merge.fold import merge
from whyso.operations.workspace import Workspace

STAGED = "DECISIONS.staged.md"


def places(place):
    return {each["id"]: each["path"] for each in place.json("list", "-n", "0")["entries"]}


def write_note(place, topic="Queue"):
    return note(Workspace(place.root), topic, conclusion=f"{topic} drains in order.").entry


def test_a_worktree_stages_and_its_entries_outlive_it(repository):
    tree = worktree(repository, "tree")
    made = decide(tree, "cache")
    assert places(tree) == {made.id: STAGED} and STAGED in tree.git("status", "--short")
    tree.commit()
    repository.git("merge", "tree")
    repository.git("worktree", "remove", tree.root)
    assert [each["id"] for each in repository.json("merge")["folded"]] == [made.id]
    assert repository.read("DECISIONS.md") == f"{HEADER}\n{made.text}\n" and repository.read(STAGED) == HEADER
    assert "No new entry is staged" in repository.run("merge").stdout


def test_a_worktree_folds_too_and_renumbers_what_collides(repository):
    repository.write("DECISIONS.md", HEADER + entry(1, "cache"))
    repository.commit()
    tree = worktree(repository, "tree")
    first = decide(tree, "lock")
    revise(Workspace(tree.root), first.id, chosen="none")
    tree.append(STAGED, entry(4, "port", Supersedes="Q3; Q1"))
    tree.append("DECISIONS.md", entry(2, "queue"))
    assert f"Q2 ({first.id}) is now Q3" in tree.run("merge").stdout
    text = tree.read("DECISIONS.md")
    assert f"Q3 ({first.id}) — revised" in text and text.endswith(entry(5, "port", Supersedes="Q4; Q1"))
    assert not (tree.root / STAGED).exists()


def test_a_worktree_may_go_on_after_its_entries_were_folded(repository):
    register_driver(repository)
    tree = worktree(repository, "tree")
    for topic in ("cache", "queue"):
        decide(tree, topic)
        tree.commit()
        repository.git("merge", "--no-edit", "tree")
        repository.run("merge")
        repository.commit()
    assert list(places(repository).values()) == ["DECISIONS.md"] * 2


@pytest.mark.parametrize("writes_before_the_kill", range(4))
def test_an_interrupted_fold_is_finished_by_the_next(repository, monkeypatch, writes_before_the_kill):
    join_team(repository)
    repository.write("DECISIONS.md", HEADER + entry(1, "cache"))
    repository.git("checkout", "-qb", "feature")
    made = [decide(repository, "lock"), write_note(repository)]
    repository.git("checkout", "-q", "main")
    repository.write(STAGED, entry(1, "port") + entry(2, "host", Supersedes="Q1"))
    allowed = iter(range(writes_before_the_kill))

    def dying(action):
        def act(*arguments, **options):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            action(*arguments, **options)

        return act

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace", dying(files.replace))
        patch.setattr(os, "unlink", dying(os.unlink))
        merge(Workspace(repository.root))
    merge(Workspace(repository.root))
    expected = (
        f"{HEADER}{entry(1, 'cache')}\n{made[0].text}\n{entry(3, 'port')}{entry(4, 'host', Supersedes='Q3')}"
    )
    assert repository.read("DECISIONS.md") == expected
    assert repository.read(f"memory/daily_logs/{made[1].date}.md") == made[1].text + "\n"
    assert not any("staged" in path for path in places(repository).values())


@pytest.mark.parametrize(
    ("text", "reason"),
    [(entry(1, TOKEN), "whyso redact"), (entry(1, "x") + "<<<<<<< HEAD\n", "conflict marker")],
)
def test_a_fold_that_would_do_harm_changes_nothing(scratch, text, reason):
    scratch.write(STAGED, text)
    with pytest.raises(RefusedError, match=reason):
        merge(Workspace(scratch.root))
    assert scratch.read(STAGED) == text and not (scratch.root / "DECISIONS.md").exists()


def test_a_staged_copy_with_other_text_is_not_dropped(scratch):
    made = decide(scratch, "cache")
    scratch.write(STAGED, made.text.replace("plain", "fancy"))
    assert "other text" in scratch.run("merge", status=1).stderr and "fancy" in scratch.read(STAGED)


def test_text_that_is_no_entry_stays_staged(scratch):
    scratch.write(STAGED, "Ask about the port.\n" + entry(1, "cache"))
    scratch.run("merge")
    assert scratch.read(STAGED) == "Ask about the port.\n"


def test_a_linked_staged_file_is_never_cleared(scratch):
    journal = scratch.write("DECISIONS.md", HEADER + entry(1, "cache"))
    (scratch.root / STAGED).symlink_to(journal)
    scratch.run("merge", status=1)
    assert journal.read_text(encoding="utf-8") == HEADER + entry(1, "cache")


def test_a_teams_branches_never_share_a_file(repository):
    join_team(repository)
    trees = [worktree(repository, name) for name in ("fix/a-b", "fix-a/b", "FIX-A-B", "修复", "缓存")]
    trees[-1].git("checkout", "-q", "--detach")
    made = [decide(tree, f"store {number}") for number, tree in enumerate(trees)]
    assert len({each.path.lower() for each in made}) == 5
    assert all(each.path.startswith(".whyso/staged/") for each in made)
    assert write_note(trees[0]).path == made[0].path
    assert decide(repository, "cache").path == "DECISIONS.md"


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_teams_branch_goes_on_after_a_fold_without_a_conflict(repository, how):
    join_team(repository)
    tree, made = worktree(repository, "feature"), {}
    for topic in ("cache", "queue", "lock"):
        noted = write_note(tree, topic)
        made |= {decide(tree, topic).id: "DECISIONS.md", noted.id: f"memory/daily_logs/{noted.date}.md"}
        tree.commit()
        assert tree.json("merge")["waiting"] and tree.json("check", "--base", "main") == {"problems": []}
        repository.git("merge", how, "feature", "-m", "Merge")
        repository.commit()
        repository.run("merge")
        assert repository.json("check") == {"problems": []}
        repository.commit()
    assert places(repository) == made and repository.read("DECISIONS.md").count("\n## ") == 3
    assert not list(repository.root.glob(".whyso/staged/*.md"))


def test_git_never_takes_the_emptied_folder_for_a_renamed_one(repository):
    join_team(repository)
    repository.git("rm", "-q", ".whyso/staged/.gitkeep")
    repository.commit()
    tree = worktree(repository, "feature")
    for topic in ("Cache", "Queue"):
        write_note(tree, topic)
        tree.commit()
        repository.git("merge", "--no-edit", "feature")
        assert len(merge(Workspace(repository.root)).folded) == 1
        repository.commit()


def test_a_daily_entry_is_folded_into_the_log_of_its_own_day(scratch):
    old = "## 2025-03-04 09:00:00 ｜Queue\n\n### Conclusion\nIt drains.\n"
    scratch.write(".whyso/staged/old.md", old)
    scratch.run("merge")
    assert scratch.read("memory/daily_logs/2025-03-04.md") == old
