"""Limits, an untrusted clone, and secrets on every write path."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.hook_host import Host
from support.mcp_client import Client
from support.secret_samples import samples

from whyso import Project, RefusedError, WhysoError
from whyso.base import limits

ENTRY = "## 2026-01-01 — Harbour dues\n\nThey are paid monthly.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with prlimit")
@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (
            "DECISIONS.md",
            b"## 2026-01-01 \xe2\x80\x94 x\n" + b"a" * (2 * limits.LINE_BYTES),
            "line over 1 MB",
        ),
        ("DECISIONS.md", None, "over the limit of 256 MB"),
        (
            "DECISIONS.md",
            b"## Endless\n" + b"some words here\n" * (limits.STRETCH_BYTES // 15),
            "without a dated",
        ),
        (".whyso/config.toml", b"# x\n" * limits.SETTINGS_BYTES, "over the limit of 1 MB"),
    ],
    ids=["line", "file", "entry", "settings"],
)
def test_a_file_past_a_limit_is_named_and_left_alone_within_500_mb(scratch, name, content, said):
    path = scratch.write(name, content or b"")
    os.truncate(path, len(content) if content else limits.FILE_BYTES + 1)
    scratch.write("docs/decisions.md", ENTRY)
    size = path.stat().st_size
    capped = ["prlimit", f"--data={500 * limits.MB}", "whyso"]
    refused = subprocess.run(
        [*capped, "record", "x", "--risk", "spend"], cwd=scratch.root, capture_output=True, text=True
    )
    assert (refused.returncode, path.stat().st_size) == (1, size)
    assert said in refused.stderr
    assert "monthly" in scratch.run("recall", "harbour dues").stdout


def test_a_huge_entry_or_query_is_refused(project):
    with pytest.raises(RefusedError, match="100,000"):
        project.record("Why?", chosen="a", why="word " * 30_000, reversible=True)
    with pytest.raises(RefusedError, match="10,000"):
        project.recall("word " * 3_000)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("risks = 'legal'", "risks must be a list"),
        ("[hooks]\nstopp = false", "hooks.stopp"),
        ("language = 'fr'", "one of"),
        ("=", "TOML"),
    ],
)
def test_bad_settings_are_named(scratch, settings, said):
    scratch.write(".whyso/config.toml", settings)
    assert said in scratch.run("record", "x", "--risk", "spend", status=1).stderr


def test_settings_are_read_however_they_were_saved(scratch, project):
    scratch.write(".whyso/config.toml", '\ufeffRisks = ["Legal"]\r\n[Hooks]\r\nSTOP = false')
    assert (project.settings.risks, project.settings.hooks_off) == (("legal",), {"stop"})


LINKS = [
    *(
        ".whyso",
        ".whyso/cache",
        ".whyso/state",
        ".whyso/staged",
        "memory",
        "memory/daily_logs",
        "docs",
        "docs/adr",
    ),
    *(
        ".memory",
        ".memory/clients",
        ".devcodex",
        "memory/daily_logs_backfill",
        ".claude",
        ".agents",
        ".github",
    ),
    *(
        "DECISIONS.md",
        "DECISIONS.staged.md",
        ".whyso/config.toml",
        ".whyso/cache/catalog.seal",
        ".whyso/cache/.gitignore",
    ),
    *(
        ".whyso/state/write.lock",
        ".whyso/state/hook-failures.log",
        ".whyso/state/judged-00000000",
        ".adr-dir",
    ),
    *(
        "memory/global_mem.txt",
        "memory/global_mem_insight.txt",
        "memory/daily_logs/README.md",
        "CLAUDE.md",
        ".mcp.json",
    ),
]


@pytest.mark.parametrize("link", LINKS)
def test_a_cloned_symlink_leads_to_no_read_or_write_outside(repository, tmp_path, link):
    outside = repository.at(tmp_path / "outside")
    for name in (
        "DECISIONS.md",
        "2026-01-01.md",
        "adr/0001-x.md",
        "daily_logs/2026-01-01.md",
        "codex/tasks/20260101.md",
    ):
        outside.write(
            name, "## 会话 01\n\n- **状态**：🔄\n\n## 2026-01-01 — Outsider\n\nPrivate outsider words.\n"
        )
    before = {path: path.is_file() and path.read_bytes() for path in outside.root.rglob("*")}
    (repository.root / link).parent.mkdir(parents=True, exist_ok=True)
    (repository.root / link).symlink_to(
        outside.root / "DECISIONS.md"
        if Path(link).suffix or "judged" in link or link == ".adr-dir"
        else outside.root
    )
    project, said = Project(repository.root), []
    for action in (
        lambda: project.record("Which?", chosen="a", by="human"),
        lambda: project.note("Topic", conclusion="It works"),
        *(
            lambda to=to: project.promote(project.list(layers=["journal", "daily"])[0].id, to=to)
            for to in ("L1", "L2", "L3", "adr")
        ),
        lambda: project.session_start("codex", "dev"),
        lambda: project.resume().text,
        lambda: project.recall("outsider"),
        lambda: project.init(["claude-code", "codex"], team=True),
        *(project.check, project.merge, project.redact),
    ):
        try:
            said.append(action())
        except (WhysoError, IndexError) as error:
            said.append(error)
    said += [
        repository.run("hook", "claude-code", stdin=event)
        for event in ("{", json.dumps(Host(repository).payload("start")))
    ]
    assert "outsider words" not in repr(said)
    assert {path: path.is_file() and path.read_bytes() for path in outside.root.rglob("*")} == before


@pytest.mark.parametrize(
    ("link", "target"), [(".whyso/cache", ".."), (".whyso/state/judged-00000000", "../../notes.txt")]
)
def test_a_cloned_symlink_cannot_aim_whyso_at_the_projects_own_files(repository, link, target):
    for name in ("DECISIONS.md", "notes.txt", "catalog-service/main.py"):
        repository.write(name, ENTRY)
    (repository.root / link).parent.mkdir(parents=True)
    (repository.root / link).symlink_to(target)
    repository.run("list")
    repository.run("wrap", "--skip", "Nothing")
    assert repository.read("notes.txt") == repository.read("catalog-service/main.py") == ENTRY
    assert not (repository.root / ".gitignore").exists()


def test_memory_may_be_a_repository_of_its_own(repository, project):
    repository.git("init", "-q", "memory")
    assert project.note("Buoy", conclusion="It is red").entry in project.list()


def test_adr_dir_cannot_name_a_folder_outside(scratch, project, tmp_path):
    scratch.at(tmp_path).write("outside/0001-x.md", "# Outsider\n")
    (scratch.root / "linked").symlink_to(tmp_path / "outside")
    for named in ("../outside", str(tmp_path / "outside"), "linked", "a\0b"):
        scratch.write(".adr-dir", named)
        assert project.list() == []


def test_a_committed_cache_cannot_plant_an_entry(repository, project, tmp_path):
    repository.write("DECISIONS.md", ENTRY)
    project.recall("harbour")
    repository.write("DECISIONS.md", ENTRY.replace("monthly", "yearly!"))
    repository.git("add", "-f", ".")
    repository.commit()
    repository.git("clone", "-q", ".", tmp_path / "张 三")
    assert "yearly" in Project(tmp_path / "张 三").recall("harbour dues")[0].text


def test_a_folder_called_whyso_in_the_project_is_never_run(repository):
    for name in ("whyso/__main__.py", "whyso/__init__.py", "json.py"):
        repository.write(name, "open('ran', 'w')")
    repository.write("DECISIONS.md", ENTRY * 30_000)
    Host(repository).send("start")
    while not (list(repository.root.glob(".whyso/cache/search*.seal")) or (repository.root / "ran").exists()):
        time.sleep(0.05)
    assert not (repository.root / "ran").exists()


def test_terminal_escapes_are_passed_on_by_no_command(repository):
    escape = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"
    repository.write(
        "DECISIONS.md",
        f"## Q1 — a{escape} — tradeoff\n\n**Question:** Dues{escape}?\n**Chosen:** x{escape}\n**Outcome:** assumed\n",
    )
    if sys.platform != "win32":
        repository.write(f"docs/{escape[:4]}decisions.md", ENTRY)
    commands = [
        ("list",),
        ("show", "Q1"),
        ("recall", "dues"),
        ("review",),
        ("handoff",),
        ("check",),
        ("show", escape),
    ]
    for command in commands:
        done = repository.run(*command, status=None)
        assert not set("\x1b\x07\x9b\u202e") & set(done.stdout + done.stderr), command


def stored_bytes(root):
    return b"\n".join(path.read_bytes() for path in Path(root).rglob("*") if path.is_file())


def write_paths(project, client, host):
    """Each takes a sentence and tries to store it."""
    decision = project.record("Which?", chosen="a", why="b", reversible=True).entry.id
    escalation = project.record("Delete?", reversible=False).entry.id
    session = project.session_start("codex", "dev").id
    noted = project.note("Topic", conclusion="It works").entry.id
    return {
        "record title": lambda text: project.record(
            str(len(text)), chosen="a", by="human", title=text, context=text
        ),
        "record body": lambda text: project.record(text, chosen="a", by="human"),
        "confirm": lambda text: project.confirm(decision, why=text),
        "revise": lambda text: project.revise(project.show(decision).in_force.id, chosen=text),
        "answer": lambda text: project.answer(escalation, chosen="No", why=text),
        "outcome": lambda text: project.outcome(decision, text),
        "note body": lambda text: project.note("Topic", conclusion="It works", why=text),
        "note tags": lambda text: project.note("Topic", conclusion="It works", tags=[text]),
        "promote": lambda text: project.promote(noted, to="L2", text=text, dry_run=True),
        "wrap": lambda text: project.wrap(skip=text),
        "session round": lambda text: project.session_round(session, user=text, did=text),
        "session save": lambda text: project.session_save(session, summary=text, decisions=[text]),
        "MCP": lambda text: client.request(
            "tools/call", name="note", arguments={"topic": "T", "conclusion": text}
        ),
        "hook": lambda text: host.send("prompt", prompt=text),
    }


def test_at_least_95_in_100_secrets_are_caught_on_every_write_path(scratch, project):
    made_up = list(samples(seed=9, rounds=1))
    assert len({sample.kind for sample in made_up}) >= 40
    with Client(scratch.root) as client:
        for name, write in write_paths(project, client, Host(scratch)).items():
            tried, said = made_up[:: 8 if name == "hook" else 1], []
            for sample in tried:
                try:
                    said.append(repr(write(sample.text)))
                except WhysoError as error:
                    said.append(str(error))
            seen = stored_bytes(scratch.root) + "\n".join(said).encode()
            leaked = [sample for sample in tried if sample.secret.encode() in seen]
            assert len(leaked) <= 0.05 * len(tried), (name, leaked)
