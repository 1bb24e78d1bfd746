"""What git or an editor destroys is noticed and put back, and what merely lies elsewhere is no loss."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.hook_host import Host
from support.teamwork import HEADER, decide, entry, join_team, worktree

from whyso import Project, RefusedError
from whyso.base import files, git
from whyso.base.errors import BusyError
from whyso.operations.restore import restore
from whyso.operations.second_copy import keeping
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.workspace import Workspace


def lost(place):
    workspace = Workspace(place.root)
    with workspace.index.open() as catalog:
        return [each.id for each in lost_entries(workspace, catalog)]


def put_back(place, *ids, forget=False):
    return restore(Workspace(place.root), ids, forget=forget)


def copies(place):
    return sorted(path for path in (place.root / ".git/whyso").rglob("*") if path.is_file())


def run_git(place, commands):
    for command in commands.split("; "):
        place.git(*command.split())


@pytest.fixture
def started(repository):
    repository.write("DECISIONS.md", HEADER + entry("2026-01-05", "cache"))
    repository.commit()
    return repository


@pytest.mark.parametrize(
    "commands",
    [
        "restore .; clean -qfdx",
        "add -A; reset -q --hard",
        "stash -qu; stash drop -q",
        "add -A; commit -qm x; reset -q --hard HEAD~1",
        "add -A; commit -qm x; branch merged; revert --no-edit HEAD",
        "add -A; commit -qm x; switch -qc f; commit -qm y --allow-empty; switch -q main; revert -n HEAD;"
        " commit -qm z",
        "switch -qc f; add -A; commit -qm x; switch -q main; branch -qD f",
    ],
)
def test_what_git_destroys_is_reported_and_restored(started, commands):
    project = Project(started.root)
    written = [decide(started, "paint", reversible=False), project.note("Tide", conclusion="It turns.").entry]
    run_git(started, commands)
    assert lost(started) == [each.id for each in written]
    assert [each.rule for each in project.check() if each.severity == "error"] == ["entry-lost"] * 2
    back = put_back(started)
    assert [(e.id, e.state, e.path, e.text) for e in back] == [
        (e.id, e.state, e.path, e.text) for e in written
    ]
    assert lost(started) == [] == put_back(started)


@pytest.mark.parametrize(
    ("keep", "destroy"),
    [
        ("switch -qc f; commit -qam x; switch -q main", "branch -qD f"),
        ("switch -qc a/f; commit -qam x; switch -q main; pack-refs --all", "branch -f a/f main"),
        ("switch -qc f; commit -qam x; switch -q main", "merge -q f; revert --no-edit HEAD"),
        ("stash -q", "stash drop -q"),
        ("add -A; restore --source HEAD --worktree .", "reset -q"),
        ("commit -qam x; restore --source HEAD~1 .", "commit -qam y"),
    ],
)
def test_an_entry_that_git_holds_is_lost_only_when_it_no_longer_does(started, keep, destroy):
    written = decide(started, "paint")
    run_git(started, keep)
    assert lost(started) == []
    run_git(started, destroy)
    assert lost(started) == [written.id]


def test_git_is_not_asked_again_while_nothing_has_moved(started, monkeypatch):
    decide(started, "paint")
    run_git(started, "switch -qc f; commit -qam x; switch -q main")
    decide(started, "rope")
    assert lost(started) == []
    monkeypatch.setattr(git, "blobs", None)
    assert lost(started) == []


def test_a_squash_merge_and_a_fold_are_no_loss(started):
    join_team(started)
    started.git("switch", "-qc", "f")
    decide(started, "paint")
    Project(started.root).note("Tide", conclusion="It turns.")
    started.commit()
    run_git(started, "switch -q main; branch old; merge -q --squash f; commit -qm x; branch -qD f")
    Project(started.root).merge()
    started.commit()
    assert lost(started) == []
    started.git("switch", "-q", "old")
    assert lost(started) == []


def test_a_removed_worktree_leaves_its_ignored_notes_to_restore(started):
    started.write(".gitignore", "memory/\n")
    started.commit()
    tree = worktree(started, "f")
    noted = Project(tree.root).note("Tide", conclusion="It turns.").entry
    assert lost(started) == []
    started.git("worktree", "remove", tree.root)
    assert [each.id for each in put_back(started)] == [noted.id]
    assert "It turns." in started.read(noted.path)


def test_a_stale_save_outside_git_is_undone_under_a_free_number(scratch):
    stale = scratch.write("DECISIONS.md", HEADER + entry(1, "cache")).read_text()
    assumed = decide(scratch, "paint")
    ruling = Project(scratch.root).revise(assumed.id, chosen="tar", why="cheap")
    scratch.write("DECISIONS.md", stale + entry(2, "queue"))
    back = put_back(scratch, ruling.id)
    assert [(each.label, each.state) for each in back] == [("Q3", "superseded"), ("Q4", "applied")]
    assert Project(scratch.root).check() == []


def test_an_entry_that_was_recorded_again_is_not_restored_twice(started):
    for _ in range(2):
        started.git("reset", "--hard")
        started.git("clean", "-qfd")
        written = [decide(started, "paint"), Project(started.root).note("Tide", conclusion="It turns.").entry]
    assert lost(started) == []
    run_git(started, "restore .; clean -qfd")
    assert [each.id for each in put_back(started)] == [each.id for each in written]
    assert lost(started) == []


def test_a_lost_escalation_still_stops_the_same_call(started):
    waiting = decide(started, "paint", reversible=False)
    started.git("restore", ".")
    again = started.json("record", "Which paint?", "--chosen", "Tar", "--why", "w", "--reversible", status=3)
    assert waiting.id in str(again) and waiting.id in started.run("review").stdout


def test_a_lost_annotation_comes_back(started):
    identity = Project(started.root).list()[0].id
    started.run("annotate", identity, "--cue", "zeppelin")
    started.git("clean", "-qfdx")
    assert [each.path for each in put_back(started)] == [".whyso/annotations.md"]
    assert Project(started.root).recall("zeppelin")[0].id == identity


def test_forgetting_lets_only_the_named_entry_go(started):
    one, other = decide(started, "paint"), decide(started, "rope")
    with pytest.raises(RefusedError, match="No lost entry"):
        put_back(started, one.id, forget=True)
    started.git("restore", ".")
    assert one.id in started.run("restore", "--forget", one.id).stdout
    assert lost(started) == [other.id]
    assert [each["id"] for each in started.json("restore")["entries"]] == [other.id]


def test_sessions_come_back_after_a_clean_and_keep_their_numbers(started):
    project = Project(started.root)
    first = project.session_start(agent="codex", intent="dev", summary="Export the tides").id
    started.git("clean", "-qfdx")
    assert [(each.rule, each.severity) for each in project.check()] == [("entry-lost", "warning")]
    put_back(started)
    assert "Export the tides" in project.resume().text and started.git("status", "--porcelain") == ""
    started.git("clean", "-qfdx")
    assert project.session_start(agent="codex", intent="dev").id != first
    assert lost(started) == []


@pytest.mark.parametrize("paths", [".", ".memory"])
def test_a_clean_in_mid_turn_loses_no_round(started, paths):
    host = Host(started)
    for reply in ("Charted the tides", "Tidied the tree"):
        host.send("prompt", prompt="Go on")
        if reply.startswith("Tidied"):
            started.git("clean", "-qfdx", paths)
        host.send("stop", last_assistant_message=reply)
    (day,) = started.root.glob(".memory/clients/*/tasks/*.md")
    assert "| Charted the tides" in day.read_text("utf-8") and "| Tidied the tree" in day.read_text("utf-8")


def test_a_sandbox_that_cannot_write_in_git_keeps_its_copies_in_the_temporary_folder(
    started, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    obstacle = started.write(".git/whyso", "")
    written = decide(started, "paint")
    run_git(started, "restore .; clean -qfdx")
    assert lost(started) == [written.id]
    obstacle.unlink()
    assert lost(started) == [written.id] == [path.name for path in copies(started)]
    assert not list(tmp_path.glob("whyso*/*/*"))


def test_a_write_that_fails_or_is_killed_leaves_nothing_that_looks_lost(started, monkeypatch):
    for failure in (RefusedError("Full."), KeyboardInterrupt()):

        def fail(*_, failure=failure, **__):
            raise failure

        monkeypatch.setattr(files, "append", fail)
        with pytest.raises(type(failure)):
            decide(started, "paint")
        assert lost(started) == []


def test_redact_takes_out_of_the_copies_what_was_taken_out_by_hand(started):
    decide(started, "paint", why="The gate opens to swordfish")
    started.write("DECISIONS.md", started.read("DECISIONS.md").replace("swordfish", "[redacted]"))
    Project(started.root).redact()
    assert [b"swordfish" in path.read_bytes() for path in copies(started)] == [False]
    started.git("restore", ".")
    assert "[redacted]" in put_back(started)[0].text


def test_only_old_copies_that_git_holds_are_dropped(started, monkeypatch):
    monkeypatch.setattr(keeping, "_COMMITTED_ENTRIES_KEPT", 3)
    monkeypatch.setattr(keeping, "_WRITES_BETWEEN_PRUNINGS", 2)
    gone = decide(started, "paint")
    started.git("restore", ".")
    for number in range(10):
        decide(started, f"rope{number}")
        started.commit()
    assert len(copies(started)) <= 6
    uncommitted = [decide(started, f"sail{number}").id for number in range(8)]
    started.git("restore", ".")
    assert lost(started) == [gone.id, *uncommitted]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_in_gits_folder_is_not_followed(started, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (outside := tmp_path / "outside").mkdir()
    (started.root / ".git/whyso").symlink_to(outside)
    decide(started, "paint")
    assert not list(outside.iterdir())


def test_an_autostash_holds_its_entries_while_a_rebase_is_stopped(started):
    for branch in ("f", "main"):
        started.git("switch", "-qC", branch, "main")
        started.write("a.txt", branch)
        started.commit()
    started.git("switch", "-q", "f")
    decide(started, "paint")
    assert subprocess.run(
        ["git", "rebase", "--autostash", "main"], cwd=started.root, capture_output=True
    ).returncode
    during = decide(started, "rope")
    assert lost(started) == []
    started.git("rebase", "--abort")
    assert lost(started) == [during.id]


def test_an_entry_that_lost_its_end_is_made_whole(started):
    written = decide(started, "paint", reversible=False)
    journal = started.root / "DECISIONS.md"
    whole = journal.read_text()
    journal.write_text(whole[: whole.rindex("**Chosen")])
    assert lost(started) == [written.id]
    assert [each.state for each in put_back(started)] == ["escalated"]
    assert journal.read_text() == whole


def test_a_lost_annotation_is_listed_by_its_entry(started):
    written = decide(started, "paint")
    started.commit()
    started.run("annotate", written.id, "--cue", "the hut leaks")
    started.git("clean", "-qfd")
    assert [each.title for each in put_back(started)] == [f"Annotation of {written.title}"]


def test_the_write_lock_outlasts_git_clean(started):
    def try_to_write():
        with pytest.raises(BusyError), files.write_lock(str(started.root), 0):
            pass

    with files.write_lock(str(started.root)), ThreadPoolExecutor() as other:
        started.git("clean", "-qfdx")
        other.submit(try_to_write).result()


@pytest.fixture(params=["adr", "L1", "L2", "L3"])
def promoted(started, request):
    project = Project(started.root)
    source = project.note("Tide", conclusion="It turns.").entry
    started.commit()
    return project.promote(source.id, to=request.param, text="Mind the tide").entry


def test_promoted_text_comes_back_as_it_was_worded(started, promoted):
    started.git("stash", "-qu")
    assert lost(started) == []
    started.git("stash", "drop", "-q")
    problems = Project(started.root).check()
    assert [each.severity for each in problems if each.rule == "entry-lost"] == ["warning"]
    assert [(each.path, each.text) for each in put_back(started)] == [(promoted.path, promoted.text)]
    assert lost(started) == []
    started.git("clean", "-qfdx")
    assert [each.id for each in put_back(started, forget=True)] == [promoted.id]
    assert lost(started) == []


def test_promoted_text_may_be_reworded_and_once_committed_deleted(started, promoted):
    path = started.root / promoted.path
    path.write_text(path.read_text().replace("Tide", "Ebb"))
    assert lost(started) == []
    started.commit()
    path.unlink()
    started.commit()
    assert lost(started) == []


def test_a_rebase_of_a_detached_head_loses_nothing_half_way(started):
    started.git("switch", "-q", "--detach")
    for topic in ("paint", "rope"):
        decide(started, topic)
        started.commit()
    started.git("rebase", "--force-rebase", "--exec", "false", "main", check=False)
    assert "rope" not in started.read("DECISIONS.md") and lost(started) == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_copies_from_before_git_init_count_unless_a_clone_could_have_brought_them(scratch, is_committed):
    written = decide(scratch, "paint", reversible=False)
    run_git(scratch, "init -q; add -f .whyso/state/copies" if is_committed else "init -q")
    (scratch.root / "DECISIONS.md").unlink()
    assert lost(scratch) == ([] if is_committed else [written.id])
    assert len(list(scratch.root.glob(".whyso/state/copies/entries/*"))) == is_committed
    if not is_committed:
        run_git(scratch, "clean -fdxq")
        assert [each.text for each in put_back(scratch)] == [written.text]
