"""Searching transcripts, and the private index behind it."""

import json
import os
import stat
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from support.transcript_hosts import FIXTURES, HOSTS, install_sample, say

from whyso.base import layout
from whyso.hosts.common import jsonl
from whyso.index.catalog import Filter
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace
from whyso.search.transcripts import exchanges, store

ARCHIVES = "memory/L4_raw_sessions"
TOKEN = "ghp_" + "k3Jd9Lq0Zx7Vb2Nm5Tc8Wy1Hs4Fg6Ra0PeUo"


def search(scratch, query, n=5, warn=lambda message: None, **wanted):
    return transcripts.search(Workspace(scratch.root, warn=warn), query, n, Filter(**wanted))


def titles(scratch, query, **options):
    return [hit.title for hit in search(scratch, query, **options)]


def index_files(scratch):
    return [path for path in Path(layout.user_cache(str(scratch.root))).rglob("*") if path.is_file()]


@pytest.fixture
def exchanges_read(monkeypatch):
    seen, read = [], exchanges.read

    def watched(*arguments):
        for exchange in read(*arguments):
            seen.append(exchange.said[0][1])
            yield exchange

    monkeypatch.setattr(exchanges, "read", watched)
    return seen


@pytest.mark.parametrize("host", HOSTS[:4])
def test_a_captured_session_is_searchable(scratch, host):
    path = install_sample(host, scratch.root)
    hit = search(scratch, "which cache TTL was chosen, 300 seconds?")[0]
    assert (hit.layer, hit.title, hit.path, hit.weak) == ("raw", "Choose a cache TTL.", str(path), False)
    assert hit.date.startswith("2027-01-0") and "300 seconds" in hit.fields["Excerpt"]
    assert host == "opencode" or "Choose a cache TTL." in path.read_text("utf-8").split("\n")[hit.line - 1]
    assert transcripts.find(Workspace(scratch.root), hit.id.upper()).text == hit.text


@pytest.mark.parametrize("host", HOSTS)
def test_the_index_follows_growth_and_deletion(scratch, host):
    say(host, scratch.root, "缓存过期时间设多久？", "决定设为五分钟。", "Pick a queue")
    (before,) = search(scratch, "queue")
    assert titles(scratch, "之前緩存是怎么定的") == ["缓存过期时间设多久？"]
    path = say(host, scratch.root, None, "RabbitMQ it is.", "And logs?", "Loki.")
    assert [hit.id for hit in search(scratch, "queue rabbitmq")] == [before.id]
    assert titles(scratch, "loki") == ["And logs?"]
    other = say(HOSTS[HOSTS.index(host) - 1], scratch.root, "Kept")
    path.unlink()
    assert titles(scratch, "loki kept") == ["Kept"]
    assert transcripts.find(Workspace(scratch.root), before.id) is None
    other.unlink()
    assert titles(scratch, "kept") == []
    assert [path.suffix for path in index_files(scratch)] == [".lock"]


def test_later_runs_read_only_what_is_new(scratch, exchanges_read):
    say("codex", scratch.root, "One", "a", "Two", "b")
    say("claude-code", scratch.root, "Other")
    search(scratch, "one")
    exchanges_read.clear()
    search(scratch, "one")
    assert exchanges_read == []
    say("codex", scratch.root, "Three")
    assert titles(scratch, "three") == ["Three"]
    assert exchanges_read == ["Two", "Three"]


@pytest.mark.parametrize("replacement", [b"Zebra", b"A much longer zebra"])
def test_an_edited_transcript_is_read_again(scratch, replacement):
    path = say("claude-code", scratch.root, "Start", "x " * 5000, "Llama", "y " * 5000, "End")
    assert titles(scratch, "llama") == ["Llama"]
    path.write_bytes(path.read_bytes().replace(b"Llama", replacement))
    assert titles(scratch, "llama zebra") == [replacement.decode()]


def test_secrets_reach_neither_hits_nor_the_private_index(scratch):
    say("claude-code", scratch.root, f"Deploy with {TOKEN}", "好的，数据库密码：Zq8!vT3#mK9x")
    (hit,) = search(scratch, "deploy")
    shown = json.dumps([hit.to_json(), transcripts.current(Workspace(scratch.root), 1)[0].to_json()])
    assert "[redacted:" in hit.text and TOKEN[4:] not in shown and "vT3" not in shown
    assert search(scratch, TOKEN[4:]) == []
    assert list(scratch.root.iterdir()) == []
    if os.name == "posix":
        assert stat.S_IMODE(os.stat(layout.user_cache(str(scratch.root))).st_mode) == 0o700


def test_without_transcripts_nothing_is_made_or_loaded(scratch, home):
    say("codex", scratch.root.with_name("project2"), "Theirs")
    code = (
        "import sys; from whyso.operations.lookup import transcripts as t; w = t.Workspace();"
        "print(t.search(w, 'theirs', 5, t.Filter()), t.current(w, 3), t.find(w, '1a2b3c4d'),"
        " {'tantivy', 'zipfile'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=scratch.root, capture_output=True, text=True)
    assert done.stdout == "[] [] None set()\n", done.stderr
    assert not os.path.exists(layout.user_cache())


def test_other_projects_sessions_are_opened_once(scratch, monkeypatch):
    for number in range(30):
        say("codex", scratch.root.with_name("other"), "Theirs", session=f"t{number}")
    assert search(scratch, "theirs") == []
    assert not os.path.exists(layout.user_cache(str(scratch.root)))
    opened, first_row = [], jsonl.first_row_with
    monkeypatch.setattr(
        jsonl, "first_row_with", lambda path, *keys: opened.append(path) or first_row(path, *keys)
    )
    ours = say("codex", scratch.root, "Ours")
    assert titles(scratch, "ours theirs") == ["Ours"]
    assert set(opened) == {str(ours)}


def test_ranking_prefers_exact_words_and_honours_dates(scratch):
    say("codex", scratch.root, "Friday", "Never deploy on a Friday evening.", when="2026-01-10T12:00:00Z")
    say("codex", scratch.root, "Evening deploy", "Friday? Deploy it, never mind the evening.")
    assert titles(scratch, "never deploy on a Friday evening") == ["Friday", "Evening deploy"]
    assert titles(scratch, "deploy", since="2026-02-01") == ["Evening deploy"]
    assert titles(scratch, "deploy", until="2026-01-31") == ["Friday"]
    assert titles(scratch, "deploy", layers=["daily"]) == titles(scratch, "?!") == []
    assert all(hit.weak for hit in search(scratch, "deploy kubernetes ingress certificates"))


def test_the_question_being_asked_is_not_its_own_answer(scratch):
    say("claude-code", scratch.root, "Trim the stack", "We drop Redis, since one process is enough.")
    now = time.strftime("%Y-%m-%dT%H:%M:%S")
    say("claude-code", scratch.root, "Why did we drop Redis?", "Let me check.", when=now)
    hits = search(scratch, "Why did we drop Redis?")
    assert [(hit.title, hit.weak) for hit in hits] == [
        ("Trim the stack", False),
        ("Why did we drop Redis?", True),
    ]


def test_a_forked_session_gives_one_hit(scratch):
    for session in ("parent", "fork"):
        say("claude-code", scratch.root, "Pick a queue", "RabbitMQ.", session=session)
    assert titles(scratch, "queue") == ["Pick a queue"]


def test_shards_rank_as_one_index_does(scratch, monkeypatch):
    for number in range(12):
        say("codex", scratch.root, f"Task {number}", "cache " * (number + 1) + "rare" * (number == 3))
    whole = titles(scratch, "cache rare", n=20)
    transcripts.purge(Workspace(scratch.root))
    monkeypatch.setattr(store, "SHARD_BYTES", 300)
    sharded = titles(scratch, "cache rare", n=20)
    assert sum(path.name.startswith("shard") for path in index_files(scratch)) > 2
    assert sharded[0] == whole[0] == "Task 3" and sorted(sharded) == sorted(whole)


def test_an_interrupted_first_index_keeps_its_progress(scratch, monkeypatch, exchanges_read):
    say("claude-code", scratch.root, *(text for number in range(20) for text in (f"Task {number}", "Done.")))
    monkeypatch.setattr(store, "_COMMIT_SECONDS", -1)
    workspace = Workspace(scratch.root)

    def interrupt(done):
        if len(exchanges_read) == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(workspace.index, "check_cost", lambda size, label: interrupt)
    with pytest.raises(KeyboardInterrupt):
        transcripts.search(workspace, "task", 5, Filter())
    exchanges_read.clear()
    assert len(search(scratch, "task", n=100)) == 20
    assert exchanges_read == [f"Task {number}" for number in range(10, 20)]


@pytest.mark.parametrize("suffix", [".db", ".idx", ".json", ".seal"])
@pytest.mark.parametrize("damage", [b"", b"junk" * 5000, None], ids=["emptied", "junk", "deleted"])
def test_a_damaged_index_is_built_again(scratch, suffix, damage):
    say("codex", scratch.root, "Pick a queue", "RabbitMQ.")
    before = search(scratch, "queue")
    for path in index_files(scratch):
        if path.suffix == suffix:
            path.unlink() if damage is None else path.write_bytes(damage)
    assert search(scratch, "queue") == before != []


def test_search_works_where_the_cache_cannot_be_written(scratch, home, monkeypatch):
    say("codex", scratch.root, "Pick a queue")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".gitconfig"))
    assert titles(scratch, "queue") == ["Pick a queue"]


def test_generic_agents_archive_outranks_its_digest(scratch):
    scratch.write(f"{ARCHIVES}/all_histories.txt", (FIXTURES / "generic-agent-digest.txt").read_bytes())
    with zipfile.ZipFile(scratch.root / ARCHIVES / "2026-03.zip", "w") as archive:
        archive.write(FIXTURES / "generic-agent-json.txt", "0314_0930-0314_0932.txt")
    found = {(hit.path, hit.date[5:]) for hit in search(scratch, "观测站")}
    assert found == {(f"{ARCHIVES}/2026-03.zip", "03-14"), (f"{ARCHIVES}/all_histories.txt", "04-02")}


def test_a_grown_archive_is_read_from_its_last_session(scratch, exchanges_read):
    path = scratch.write(f"{ARCHIVES}/2026-03.zip", "")
    for name in ("alpha", "beta", "gamma"):
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(f"{name}.txt", f"=== Prompt === 2026-03-01 10:00:00\n{name}\n")
        exchanges_read.clear()
        assert titles(scratch, name) == [name]
    assert exchanges_read == ["beta", "gamma"]
    assert len(search(scratch, "alpha beta gamma")) == 3


@pytest.mark.parametrize("fault", ["unpack to", "too many files", "another method", "damaged"])
def test_a_bad_archive_is_named_and_the_rest_is_searched(scratch, fault):
    say("codex", scratch.root, "Pick a queue")
    path = scratch.write(f"{ARCHIVES}/2026-03.zip", "")
    method = zipfile.ZIP_BZIP2 if fault == "another method" else zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("a.txt", b"\n" * 20_000_000 if fault == "unpack to" else b"text")
        archive.writestr("padding.bin", bytes(500_000), zipfile.ZIP_STORED)
        for number in range(40 if fault == "too many files" else 0):
            archive.writestr(f"{number:060000}", "")
    if fault == "damaged":
        path.write_bytes(path.read_bytes()[:-30])
    warnings = []
    assert titles(scratch, "queue", warn=warnings.append) == ["Pick a queue"]
    assert len(warnings) == 1 and "2026-03.zip" in warnings[0] and fault in warnings[0]


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        *(("claude-code", "CLAUDE_CODE_SESSION_ID"), ("codex", "CODEX_THREAD_ID")),
        *(("gemini", "GEMINI_SESSION_ID"), ("opencode", "WHYSO_SESSION")),
    ],
)
def test_current_is_the_named_session_or_else_the_newest(scratch, monkeypatch, host, variable):
    older = say(host, scratch.root, "One", "a", "Two", "b", "Three", "c", session="0a3ea70c-ab5f")
    os.utime(older, (1e9, 1e9))
    say(host, scratch.root, "Newer", session="77777777-1111")
    workspace = Workspace(scratch.root)
    assert [entry.title for entry in transcripts.current(workspace, 2)] == ["Newer"]
    monkeypatch.setenv(variable, "0a3ea70c-ab5f")
    entries = transcripts.current(workspace, 2)
    assert [entry.title for entry in entries] == ["Three", "Two"]
    assert transcripts.find(workspace, entries[1].id).text == "User: Two\n\nAgent: b"
    assert not os.path.exists(layout.user_cache())


def test_recall_and_show_reach_transcripts_only_when_they_must(scratch):
    say("claude-code", scratch.root, "Pick a queue", "RabbitMQ.", "缓存多久？", "先别超过五分钟。")
    scratch.run("note", "Queue", "--conclusion", "The queue is RabbitMQ.")
    assert [hit["layer"] for hit in scratch.json("recall", "queue")["entries"]] == ["daily"]
    assert index_files(scratch) == []
    hit = scratch.json("recall", "缓存的原话")["entries"][0]
    assert scratch.json("show", hit["id"])["text"] == "User: 缓存多久？\n\nAgent: 先别超过五分钟。"


def test_current_reads_only_the_end_and_agrees_with_the_index(scratch, exchanges_read):
    install_sample("codex", scratch.root)
    path = say(
        "claude-code", scratch.root, *(text for at in range(1500) for text in (f"Task {at}", "ok " * 900))
    )
    os.utime(path, (4e9, 4e9))
    (last,) = transcripts.current(Workspace(scratch.root), 1)
    assert len(exchanges_read) < 500
    hit = search(scratch, "task 1499")[0]
    assert (last.id, last.line) == (hit.id, hit.line) == (hit.id, 2999)
