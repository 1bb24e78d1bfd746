"""Sharing the files: DevCodex's folders and lock, other writers, and writers that are killed."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time

import pytest

from whyso.base.errors import BusyError
from whyso.formats.session.blocks import blocks
from whyso.formats.session.parse import Session
from whyso.operations.sessions import devcodex_lock, update
from whyso.operations.sessions.resume import resume
from whyso.operations.workspace import Workspace

MARKER = '{"version": 1, "mode": "workspace-namespace"}'
WRITER = """
import os, sys
from whyso.operations.sessions import update as session
from whyso.operations.workspace import Workspace

workspace, steps = Workspace(), int(sys.argv[2])
def die_in_time(event, arguments):
    global steps
    if event in ("open", "os.mkdir", "os.rename", "os.rmdir", "os.remove", "os.chmod"):
        steps -= 1
        if steps == 0:
            os._exit(9)
import whyso.operations.sessions.devcodex_lock
sys.addaudithook(die_in_time)
for _ in range(int(sys.argv[1])):
    identity = session.start(workspace, "codex", "dev", "Racing").id
    session.add_round(workspace, identity, user=identity, did="work")
    session.close(workspace, identity)
"""


def writer(scratch, sessions, dies_at_step=0):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, str(sessions), str(dies_at_step)], cwd=scratch.root
    )


def lock_of(active_root, state_root, kept):
    path = active_root / ".memory/clients/codex/tasks" / kept.identity.file_name
    return state_root / "memory-locks" / hashlib.sha256(f"{active_root}\0{path}".encode()).hexdigest()


def hold(lock, **owner):
    lock.mkdir(parents=True)
    if owner:
        facts = {"schemaVersion": "MemoryWriterLockV2", "host": socket.gethostname(), "token": "0" * 32}
        (lock / "owner.json").write_text(json.dumps(facts | owner))


@pytest.fixture
def legacy(scratch, monkeypatch):
    """A session in a DevCodex project, and the lock of its daily file."""
    monkeypatch.setattr(devcodex_lock, "TIMEOUT_SECONDS", 0.1)
    (home := scratch.root / ".devcodex").mkdir()
    kept = update.start(Workspace(scratch.root), "codex", "dev")
    return kept, lock_of(home, home / ".runtime-state", kept)


@pytest.fixture
def dead_pid():
    with subprocess.Popen([sys.executable, "-c", "pass"]) as process:
        return process.pid


@pytest.mark.parametrize("owner", [{"pid": os.getpid()}, {"pid": 2**22 + 1, "host": "elsewhere"}, {}])
def test_a_held_lock_is_respected(scratch, legacy, owner):
    kept, lock = legacy
    hold(lock, **owner)
    with pytest.raises(BusyError, match="DevCodex holds"):
        update.add_round(Workspace(scratch.root), kept.id, user="u")
    assert lock.exists() and scratch.read(kept.path) == kept.block.text


def test_a_writer_waits_for_the_lock(scratch, legacy, monkeypatch):
    kept, lock = legacy
    monkeypatch.setattr(devcodex_lock, "TIMEOUT_SECONDS", 60)
    hold(lock)
    threading.Timer(0.1, lock.rmdir).start()
    assert update.add_round(Workspace(scratch.root), kept.id, user="u").guard.round == 1
    assert list(lock.parent.iterdir()) == []


def test_stale_locks_are_reclaimed(scratch, legacy, dead_pid):
    kept, lock = legacy
    hold(lock, pid=dead_pid)
    update.add_round(Workspace(scratch.root), kept.id, user="u")
    hold(lock)
    os.utime(lock, (0, time.time() - 31 * 60))
    assert update.add_round(Workspace(scratch.root), kept.id, user="u").guard.round == 2


def test_a_repository_in_a_workspace_uses_the_workspace_folders(scratch, monkeypatch):
    monkeypatch.setattr(devcodex_lock, "TIMEOUT_SECONDS", 0.1)
    scratch.write(".devcodex/layout.json", MARKER)
    scratch.write("apps/web/src/a.js", "")
    web = scratch.at(scratch.root / "apps/web")
    web.git("init", "-q")
    kept = update.start(Workspace(web.root / "src"), "codex", "dev", "Shrink the bundle")
    assert "> 项目：apps/web\n" in scratch.read(".devcodex/apps/web/.memory/clients/codex/SUMMARY.md")
    assert web.json("recall", "bundle")["entries"][0]["id"] == kept.id
    assert not list((scratch.root / ".devcodex").rglob(".whyso"))
    base = scratch.root / ".devcodex"
    hold(lock_of(base / "apps/web", base / "workspace/.runtime-state/projects/apps/web", kept))
    with pytest.raises(BusyError):
        update.close(Workspace(web.root), kept.id)


def test_in_a_monorepo_an_id_names_one_session_from_any_folder(repository):
    repository.write(".devcodex/layout.json", MARKER)
    repository.write("apps/web/package.json", "{}")
    top, web = Workspace(repository.root), Workspace(repository.root / "apps/web")
    first, second = update.start(web, "codex", "dev"), update.start(top, "codex", "fix")
    assert first.path.startswith(".devcodex/apps/web/.memory/")
    assert second.path.startswith(".devcodex/workspace/.memory/")
    assert update.add_round(top, first.id, user="u").path == first.path
    assert [each.id for each in resume(web).survey.unfinished] == [first.id, second.id]
    assert len(repository.json("list", "--layer", "session")["entries"]) == 2


@pytest.mark.parametrize("marker", ["{", "[]", '{"mode": "other"}'])
def test_an_unusable_marker_means_the_legacy_layout(scratch, marker):
    scratch.write(".devcodex/layout.json", marker)
    assert update.start(Workspace(scratch.root), "codex", "dev").path.startswith(".devcodex/.memory/")


def test_a_session_goes_on_after_devcodex_is_installed(scratch):
    workspace = Workspace(scratch.root)
    before = update.start(workspace, "codex", "dev")
    (scratch.root / ".devcodex").mkdir()
    assert resume(workspace).chosen.id == before.id
    assert update.start(workspace, "codex", "dev").id != before.id
    assert update.close(workspace, before.id).path == before.path


def test_racing_writers_lose_nothing(scratch, legacy):
    assert [process.wait() for process in [writer(scratch, 8) for _ in range(4)]] == [0] * 4
    raced = blocks(scratch.read(legacy[0].path))[1:]
    assert [block.number for block in raced] == [f"{number:02}" for number in range(2, 34)]
    assert all(Session(block).rounds[0].user.endswith(f"#{block.number}") for block in raced)
    assert scratch.read(".devcodex/.memory/clients/codex/SUMMARY.md").count("| ✅ |\n") == 32


def test_a_writer_killed_at_any_step_leaves_the_files_whole_and_writable(scratch, legacy, monkeypatch):
    monkeypatch.setattr(devcodex_lock, "_INTERRUPTED_SECONDS", 0)
    monkeypatch.setattr(devcodex_lock, "TIMEOUT_SECONDS", 5)
    workspace, kept, step = Workspace(scratch.root), legacy[0], 0
    while True:
        earlier, step = [block.text.strip() for block in blocks(scratch.read(kept.path))], step + 1
        status = writer(scratch, 1, step).wait()
        assert [block.text.strip() for block in blocks(scratch.read(kept.path))][: len(earlier)] == earlier
        found = resume(workspace).survey
        for each in (*found.unfinished, *found.open_in_index):
            update.close(workspace, each.id)
        update.close(workspace, kept.id)
        assert all(block.state == "completed" for block in blocks(scratch.read(kept.path)))
        if status == 0:
            break
    assert step > 30
