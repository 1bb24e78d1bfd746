"""Faults reported against similar tools, where they span features. The others are with their feature."""

import concurrent.futures
import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.hook_host import Host
from support.mcp_client import Client

from whyso import Project
from whyso.operations.journal import append

pytestmark = pytest.mark.slow

CALL = {"chosen": "Yes", "why": "Because", "reversible": True, "risks": ["none"]}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux namespaces or /proc")


def test_two_entries_under_one_title_both_stay_and_an_overwrite_is_named(repository, project):
    first = project.record("Which buoy?", title="Same title", **CALL).entry
    before = repository.read("DECISIONS.md")
    project.record("Which crane?", title="Same title", **CALL)
    assert repository.read("DECISIONS.md").startswith(before)
    repository.commit()
    repository.write("DECISIONS.md", repository.read("DECISIONS.md").replace("Which buoy?", "Which boat?"))
    assert first.id in repository.run("check", status=1).stdout


def test_eight_cli_and_mcp_writers_leave_400_whole_entries_and_survive_a_tear(scratch, project):
    def by_cli(writer):
        for number in range(50):
            scratch.run(
                "record", f"问题 {writer}-{number}", "--chosen", "是", "--why", "因为", "--reversible"
            )

    def by_mcp(writer):
        with Client(scratch.root) as client:
            for number in range(50):
                client.call("record", question=f"问题 {writer}-{number}", **CALL)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda writer: (by_cli, by_mcp)[writer % 2](writer), range(8)))
    assert [entry.state for entry in project.list(n=0)] == ["assumed"] * 400
    whole = (scratch.root / "DECISIONS.md").read_bytes()
    scratch.write("DECISIONS.md", whole[: whole.rindex("问".encode()) + 1])
    project.record("One more?", **CALL)
    assert sorted(entry.state for entry in project.list(n=0)) == ["assumed"] * 400 + ["incomplete"]


def test_two_clones_that_record_in_one_second_keep_their_ids_and_links(repository, tmp_path, monkeypatch):
    now = datetime.now()
    monkeypatch.setattr(append, "datetime", SimpleNamespace(now=lambda: now))
    repository.git("clone", "-q", ".", tmp_path / "clone")
    successors = {}
    for place in (repository, repository.at(tmp_path / "clone")):
        first = Project(place.root).record("Which buoy?", **CALL).entry
        successors[first.id] = Project(place.root).revise(first.id, chosen=place.root.name).id
        place.commit()
    repository.git("pull", "--no-rebase", tmp_path / "clone", "main", check=False)

    assert re.search(r"DECISIONS\.md:\d+: error: A conflict marker", repository.run("check", status=1).stdout)
    repository.run("merge")
    merged = Project(repository.root)
    assert len({entry.id for entry in merged.list()}) == 4
    assert len({entry.fields["Recorded"] for entry in merged.list()}) == 1
    assert {old: merged.show(old).in_force.id for old in successors} == successors


@pytest.mark.parametrize("question", ["缓存", "过期时间", "redis", "緩存過期", "之前缓存过期是怎么定的？"])
def test_chinese_without_spaces_is_found_among_200_others(scratch, project, question):
    subjects = [
        "日志保留",
        "队列重试",
        "告警阈值",
        "导入格式",
        "发布流程",
        "权限模型",
        "之前的备份",
        "时区处理",
    ]
    others = [
        f"## 2026-01-01 — 决定把{subjects[n % 8]}的第{n}项设为默认\n\n是怎么定的见会议。\n"
        for n in range(200)
    ]
    scratch.write("DECISIONS.md", "\n".join(others))
    wanted = project.record("决定把Redis缓存过期时间设为五分钟", **CALL).entry
    assert project.recall(question)[0].id == wanted.id


@on_linux
def test_no_process_survives_50_mcp_sessions_and_200_hooks(repository, project):
    project.record("Which buoy?", **CALL)

    def session(_):
        with Client(repository.root) as client:
            client.call("recall", query="buoy")
        return client.process.returncode

    def conversation(number):
        for step in ("start", "prompt", "stop", "end"):
            event = json.dumps(Host(repository, session=str(number)).payload(step, prompt="Which buoy?"))
            repository.run("hook", "claude-code", stdin=event)

    assert set(map(session, range(50))) == {0}
    list(map(conversation, range(50)))
    folders = [os.path.realpath(path) for path in Path("/proc").glob("[0-9]*/cwd") if os.path.exists(path)]
    assert str(repository.root) not in folders


@on_linux
def test_everything_works_with_no_network_and_no_key(repository):
    script = """
        whyso init --host claude-code && whyso record Buoy? --chosen Red --why Seen --reversible
        whyso note Buoys --conclusion "They are red" && whyso wrap --skip Nothing && whyso backfill && whyso promote
        whyso session start --agent codex --intent dev && whyso resume && whyso review && whyso handoff
        whyso check && whyso merge && whyso redact && whyso serve --export ../site && whyso recall buoy
    """.replace("&&", ";")
    done = subprocess.run(
        ["unshare", "--map-root-user", "--net", "bash", "-ec", script],
        cwd=repository.root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "They are red" in done.stdout


def test_an_assumption_and_a_draft_are_labelled_in_every_output(repository, project):
    project.record("Which buoy colour?", **CALL)
    repository.write(
        "memory/daily_logs_backfill/2026-01-01.md",
        "## 2026-01-01 10:00:00 ｜Crane size\n\n### Conclusion\nThe crane is small\n",
    )
    with Client(repository.root) as client:
        for word, label in (("buoy", "assumed"), ("crane", "draft")):
            (hit,) = repository.json("recall", word)["entries"]
            outputs = [
                repository.run(*command).stdout
                for command in (("recall", word), ("show", hit["id"]), ("list",))
            ]
            assert hit["state"] == label
            assert all(
                label in output and "confirmed" not in output
                for output in (*outputs, client.call("recall", query=word))
            )
    briefing = Host(repository).context("start")
    assert "Assumptions waiting for review: 1" in briefing
    assert "crane" not in briefing.lower()


@on_linux
def test_a_short_soak_under_kills_and_faults():
    done = subprocess.run(
        [sys.executable, Path(__file__).parent / "soak.py", "--kills", "80", "--between-uses"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["acknowledged entry"] > 0
