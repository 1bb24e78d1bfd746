"""`redact` takes secrets out of the records, and nothing else."""

import os
import subprocess

import pytest
from support.teamwork import DAY, HEADER, TOKEN, daily_entry, entry, worktree

SESSION = f"# 2026-08-12\n\n## 会话 01 — Deploy\n\nWe used {TOKEN} here.\n"
LEAKY = {
    "DECISIONS.md": HEADER
    + entry(1, f"use of {TOKEN}")
    + entry(2, "cache", Ref="9fceb02d0ae598e95dc970b74767f193"),
    "DECISIONS.staged.md": entry(3, "login", Justification=f"密码：{TOKEN}"),
    ".whyso/staged/feature.md": entry(4, "deploy", Chosen=TOKEN),
    DAY: daily_entry(TOKEN),
    "memory/daily_logs_backfill/2026-08-12.md": daily_entry(f"draft of {TOKEN}"),
    ".memory/clients/codex/tasks/20260812.md": SESSION,
    ".memory/clients/codex/SUMMARY.md": f"| 2026-08-12 | 01 | {TOKEN} |\n",
}
KEPT = {
    "memory/global_mem.txt": f"## [Keys]\ntoken = {TOKEN}\n",
    "memory/deploy_sop.md": f"# Deploy\n\nUse {TOKEN}.\n",
    "memory/L4_raw_sessions/all_histories.txt": f"[USER]: {TOKEN}\n",
}


@pytest.fixture
def leaky(repository):
    for path, text in (LEAKY | KEPT).items():
        repository.write(path, text)
    return repository


def ids(place):
    return sorted(each["id"] for each in place.json("list", "-n", "0")["entries"])


def test_secrets_go_and_ids_and_long_term_memory_stay(leaky):
    before = ids(leaky)
    done = leaky.run("redact")
    assert all(f"{path}:" in done.stdout for path in LEAKY) and "Rotate" in done.stdout
    assert TOKEN not in done.stdout + done.stderr
    assert not list(leaky.root.glob(".whyso/cache/catalog-*"))
    for path, text in LEAKY.items():
        assert leaky.read(path) == text.replace(TOKEN, "[redacted:github-token]")
    assert {path: leaky.read(path) for path in KEPT} == KEPT and ids(leaky) == before
    assert "No secret found" in leaky.run("redact").stdout


def test_a_dry_run_shows_and_changes_nothing(leaky):
    data = leaky.json("redact", "--dry-run")
    assert {each["path"] for each in data["secrets"]} == set(LEAKY) and not data["redacted"]
    assert TOKEN not in str(data) and {path: leaky.read(path) for path in LEAKY} == LEAKY


def test_a_worktree_redacts_the_drafts_and_sessions_that_the_main_one_keeps(leaky):
    worktree(leaky, "tree").run("redact")
    assert [path for path in LEAKY if TOKEN not in leaky.read(path)] == list(LEAKY)[-3:]


def test_a_secret_broken_up_by_a_control_goes_and_line_endings_stay(repository):
    text = (HEADER + entry(1, "deploy", Chosen=f"{TOKEN[:10]}\x1b[0m{TOKEN[10:]}")).replace("\n", "\r\n")
    repository.write("DECISIONS.md", text)
    repository.commit()
    assert "[secret]" in repository.run("check", status=1).stdout
    repository.run("redact")
    assert "**Chosen:** [redacted:github-token]\r\n" in repository.read("DECISIONS.md")
    repository.run("check")


def test_an_unreadable_file_fails_but_the_others_are_redacted(leaky):
    leaky.write(DAY, b"\xff" + TOKEN.encode())
    assert "not UTF-8" in leaky.run("redact", status=1).stderr and TOKEN not in leaky.read("DECISIONS.md")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("key", "is_left"), [("n", True), ("y", False)])
def test_on_a_terminal_it_asks_first(leaky, key, is_left):
    ours, theirs = os.openpty()
    os.write(ours, f"{key}\n".encode())
    done = subprocess.run(
        ["whyso", "redact"], cwd=leaky.root, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE
    )
    os.close(ours)
    os.close(theirs)
    assert b"DECISIONS.md:3" in done.stderr and b"[y/N]" in done.stderr
    assert (TOKEN in leaky.read("DECISIONS.md")) == is_left
