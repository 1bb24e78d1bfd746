import json
import re
import subprocess
import sys
import time

import pytest
from support.hook_host import many_entries

from whyso.base.locks import Lock


def test_the_briefing_fits_2kb_with_some_of_all_that_is_urgent(host, repository, project):
    repository.write(".whyso/config.toml", 'language = "en"')
    repository.write("DECISIONS.md", many_entries(5000))
    repository.write(
        "memory/global_mem_insight.txt",
        "[RULES]\n" + "".join(f"{n}. 规则{n}：{'先校验' * 20}\n" for n in range(25)),
    )
    unfinished = project.session_start("codex", "dev", "导出潮位").id
    project.list()
    briefing = host.context("start")
    assert len(briefing.encode()) < 2000
    assert all(
        words in briefing
        for words in ("whyso recall", "whyso record", "wrap", "1a004907", unfinished, "4950", "规则0")
    )
    assert "1a004999" not in briefing and "…" not in briefing
    assert re.findall(r"(\d+) more left out", briefing)[0] in map(str, range(40, 50))


def test_it_leads_with_what_is_open_to_carry_out_and_pinned(host, repository, project):
    def record(question, chosen, **facts):
        return project.record(question, chosen=chosen, why="It is simple", reversible=True, **facts).entry.id

    assert ": 0" not in host.context("start") and "whyso-records" not in host.context("start")
    newest = record("Which font?", "Inter", by="human")
    project.annotate(record("Which database?", "SQLite, with no server", by="human"), pin=True)
    ruling = project.revise(record("Which port?", "5020", refs=["buoy.py"]), chosen="6030")
    record("Drop the archive?", "Yes", risks=["data-loss"])
    briefing = host.context("start")
    places = [
        briefing.index(words)
        for words in ("Drop the archive?", "6030 (buoy.py)", "SQLite, with no server", "whyso recall")
    ]
    assert places == sorted(places) and newest not in briefing
    assert ruling.id in project.resume().text
    project.outcome(ruling.id, "The buoy now listens there")
    assert ruling.id not in host.context("start") + project.resume().text


def test_a_long_choice_is_left_out_rather_than_cut(host, project):
    entry = project.record("Which cache?", chosen="Redis " * 60 + "is not used", by="human").entry
    project.annotate(entry.id, pin=True)
    assert "Which cache?" in (briefing := host.context("start")) and "Redis" not in briefing


def test_lost_entries_are_named(host, repository, project):
    lost = project.record("Drop the archive?", risks=["data-loss"]).entry.id
    repository.git("clean", "-fdxq")
    assert lost in (briefing := host.context("start")) and "whyso restore" in briefing


def test_missing_cues_are_mentioned_once(host, repository, project):
    repository.write("DECISIONS.md", many_entries(12))
    project.list()
    assert ["`annotate`" in host.context("start") for _ in range(2)] == [True, False]


def test_a_subagent_hears_what_holds_but_nothing_of_ending_a_task(host, project):
    waiting = project.record("Drop the archive?", risks=["data-loss"]).entry.id
    project.session_start("codex", "dev", "Other work")
    briefing = host.context("start", hook_event_name="SubagentStart", agent_id="helper")
    assert waiting in briefing and "whyso record" in briefing
    assert "wrap" not in briefing and "Other work" not in briefing


def test_sessions_idle_for_a_week_are_only_counted(host, repository):
    repository.write(".memory/clients/codex/tasks/20200101.md", "## 会话 01 — Old work\n\n- **状态**：🔄\n")
    briefing = host.context("start")
    assert "idle for over a week: 1" in briefing
    assert "Old work" not in briefing


@pytest.mark.skipif(sys.platform == "win32", reason="runs the command in a POSIX shell")
@pytest.mark.parametrize("is_on_path", [True, False])
def test_the_briefing_alone_gives_a_working_record_command(repository, project, is_on_path):
    environment = None if is_on_path else {"PATH": "/usr/bin:/bin", "HOME": str(repository.root.parent)}
    hook = [sys.executable, "-m", "whyso", "hook", "opencode"]
    said = subprocess.run(
        hook, input=b'{"event": "start"}', cwd=repository.root, env=environment, capture_output=True
    )
    command = re.search(r"`([^`]* record .*?)`", json.loads(said.stdout)["context"])[1]
    subprocess.run(command, shell=True, cwd=repository.root, env=environment, check=True)
    assert [entry.title for entry in project.list()] == ["QUESTION"]


def test_no_hook_waits_for_a_first_index_and_the_briefing_follows(host, repository):
    repository.write("DECISIONS.md", many_entries(5000))
    repository.write(".whyso/config.toml", 'language = "en"')
    assert "still being indexed" in host.context("start")
    while not list((repository.root / ".whyso/cache").glob("search*.seal")):
        time.sleep(0.05)
    with Lock(str(repository.root / ".whyso/state/warm-up.lock")):
        assert "1a004907" in host.context("prompt", prompt="hello")
    assert host.context("prompt", prompt="hello") == ""


def test_an_unreadable_journal_is_not_passed_off_as_empty(host, repository):
    repository.write("DECISIONS.md", b"## caf\xe9 au lait\n")
    assert "not UTF-8" in host.context("start")
    assert "not UTF-8" in repository.json("handoff", status=1)["error"]
