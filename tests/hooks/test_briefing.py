import json
import re
import subprocess
import sys
import time

import pytest
from support.hook_host import many_entries

from whyso.base.locks import Lock


def test_the_briefing_fits_and_its_first_2kb_hold_what_is_urgent(host, repository, project):
    repository.write("DECISIONS.md", many_entries(5000))
    repository.write(
        "memory/global_mem_insight.txt",
        "[RULES]\n" + "".join(f"{n}. 规则{n}：{'先校验' * 20}\n" for n in range(25)),
    )
    unfinished = project.session_start("codex", "dev", "导出潮位").id
    project.list()
    briefing = host.context("start").encode()
    first = briefing[:2048].decode(errors="ignore")
    assert len(briefing) < 4000
    assert all(
        words in first
        for words in ("whyso recall", "whyso record", "wrap", "1a004907", unfinished, "4950", "规则0")
    )
    assert b"1a004999" in briefing
    assert re.findall(r"(\d+) more left out", briefing.decode())[0] in map(str, range(40, 50))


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
