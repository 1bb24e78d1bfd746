"""What is read from each host's transcripts, and what is left out."""

import json
import os
import tracemalloc
import zipfile

import pytest
from support.transcript_hosts import FIXTURES, HOSTS, install_sample, path_of, say

from whyso.hosts.common import jsonl
from whyso.hosts.common.transcript import Place
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace
from whyso.search.transcripts import exchanges

ARCHIVES = "memory/L4_raw_sessions"


def read(folder, warnings=None):
    scope, sources = transcripts.locate(Workspace(folder, warn=([] if warnings is None else warnings).append))
    return [exchange for source in sources for exchange in exchanges.read(source, scope, Place())]


def said(folder):
    return [turn for exchange in read(folder) for turn in exchange.said]


@pytest.mark.parametrize("host", HOSTS[:4])
def test_a_captured_session_gives_its_dialogue_and_nothing_else(scratch, host):
    install_sample(host, scratch.root)
    turns = said(scratch.root)
    for turn in (
        *(
            ("User", "Choose a cache TTL."),
            ("Agent", "I will look first."),
            ("Agent", "I chose 300 seconds."),
        ),
        *(("Agent", "Recorded."), ("Parent agent", "check it")),
    ):
        assert turns.count(turn) == 1, turn
    # Gemini does not mark a stop hook's text, which is why whyso's own starts with its name.
    text = str(turns).replace("CTX_stop", "" if host == "gemini" else "CTX_stop")
    for unwanted in ("CTX_", "hello", "ttl = ", "[cut]", "Summary", "compact", "Got it", "Continue if"):
        assert unwanted not in text


@pytest.mark.parametrize("host", HOSTS)
def test_injected_context_is_left_out(scratch, host):
    say(
        host,
        scratch.root,
        "<whyso-records> Recalled\nzebra</whyso-records>Is <system-reminder> a tag?\n<whyso-briefing>\nzebra",
        "Yes.",
        "whyso: record the zebra first",
        "Done.",
    )
    assert said(scratch.root) == [
        ("User", "Is <system-reminder> a tag?"),
        ("Agent", "Yes."),
        ("Agent", "Done."),
    ]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "cursor"])
def test_odd_rows_and_a_half_written_line_are_skipped(scratch, host):
    path = say(host, scratch.root, "First \ud83d", "One\x1b[31m.")
    odd = [
        '["user", "text", "content", "role"]',
        '{"type":"user","role":"user","message":7,"content":{"a":1},"timestamp":3}',
        '{"type":"event_msg","payload":{"type":"item_completed","item":"UserMessage"}}',
        '{"type":["user"],"role":{},"content":[null,3],"message":{"content":[[]]}}',
        '{"type":"new","text":"user"}',
        '"user" "content" "role" Message"'.join(["[" * 100_000, ""]),
    ]
    path.write_bytes(
        b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + "\n".join(odd).encode() + b"\xff\n"
    )
    say(host, scratch.root, "Second", "Two.", "Third, cut short")
    path.write_bytes(path.read_bytes()[:-9])
    assert [words for _, words in said(scratch.root)] == ["First ?", "One.", "Second", "Two."]


def test_words_typed_while_claude_code_works_are_read(scratch):
    queued = [{"prompt": "Keep the old API"}, {"prompt": "From a peer", "origin": {"kind": "peer"}}]
    with say("claude-code", scratch.root, "Start").open("a") as file:
        for each in queued:
            print(
                json.dumps({"type": "attachment", "attachment": {"type": "queued_command", **each}}),
                file=file,
            )
    assert said(scratch.root) == [("User", "Start"), ("User", "Keep the old API")]


def test_a_huge_line_is_skipped_without_being_held(scratch):
    path = say("claude-code", scratch.root, "Before", "One.")
    with path.open("ab") as file:
        file.writelines([b'{"type":"user","text":"', *[b"x" * jsonl.LINE_BYTES] * 8, b'"}\n'])
    say("claude-code", scratch.root, "After", "Two.")
    tracemalloc.start()
    found = read(scratch.root)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [exchange.place.line for exchange in found] == [1, 4]
    assert peak < 3 * jsonl.LINE_BYTES


@pytest.mark.parametrize("host", HOSTS)
def test_only_this_projects_worktrees_and_subfolders_are_read(repository, host):
    root = repository.root
    tree = root.parent / "elsewhere"
    repository.git("worktree", "add", "-q", tree)
    folders = {
        "ours": [root, root / "src" / "深", tree],
        "theirs": [
            root / "vendor" / "lib",
            root.with_name("project-old"),
            root.with_name("project2"),
            root.parent,
        ],
    }
    for whose, listed in folders.items():
        for at, folder in enumerate(listed):
            folder.mkdir(parents=True, exist_ok=True)
            say(host, folder, f"{whose}{at}", session=f"{whose}{at}")
    (root / "vendor" / "lib" / ".git").mkdir()
    for start in (root, tree):
        assert sorted(words for _, words in said(start)) == ["ours0", "ours1", "ours2"]


@pytest.mark.parametrize("host", ["claude-code", "cursor"])
def test_another_path_with_the_same_slug_is_not_read(tmp_path, host):
    ours, theirs = tmp_path.resolve() / "shop-api", tmp_path.resolve() / "shop" / "api"
    for folder in (ours, theirs):
        folder.mkdir(parents=True)
        say(host, folder, folder.name, session=folder.name)
    # Cursor records no folder, so neither session can be vouched for.
    assert said(ours) == ([("User", "shop-api")] if host == "claude-code" else [])


def test_an_exchange_belongs_where_its_prompt_was_given(scratch):
    other = scratch.root.parent / "other"
    path = say("claude-code", scratch.root, "Ours")
    moved = say("claude-code", other, None, "Answered from there.", "Theirs", "Theirs too.")
    path.write_bytes(path.read_bytes() + moved.read_bytes())
    assert said(scratch.root) == [("User", "Ours"), ("Agent", "Answered from there.")]


def test_hosts_folders_can_be_moved(scratch, home, monkeypatch):
    for host in HOSTS[:4]:
        say(host, scratch.root, host)
    moves = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "XDG_DATA_HOME": ".local/share"}
    for variable, usual in {**moves, "GEMINI_CLI_HOME": ""}.items():
        monkeypatch.setenv(variable, str(home / usual))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home / "new"))
    assert {words for _, words in said(scratch.root)} == set(HOSTS[:4])


def test_older_forms_are_read(scratch, home):
    events = [
        {"type": "user_message", "message": "Old prompt"},
        {"type": "agent_message", "message": "Old reply"},
    ]
    with say("codex", scratch.root).open("a") as file:
        file.writelines(json.dumps({"type": "event_msg", "payload": each}) + "\n" for each in events)
    chats = path_of("gemini", scratch.root).parent
    (chats.parent / ".project_root").unlink()
    (home / ".gemini/projects.json").write_text(
        json.dumps({"projects": {str(scratch.root): chats.parent.name}})
    )
    (chats / "session-1.json").write_text(
        json.dumps({"messages": [{"type": "user", "content": "Whole"}]}, indent=2)
    )
    assert sorted(words for _, words in said(scratch.root)) == ["Old prompt", "Old reply", "Whole"]


def test_reading_from_any_piece_gives_the_same_pieces(scratch):
    replies = [text for step in range(40) for text in (f"Step {step}. " * 30, None)]
    say("claude-code", scratch.root, "Short", "word " * 9000, "长" * 40_000, *replies)
    scope, (source,) = transcripts.locate(Workspace(scratch.root))
    whole = list(exchanges.read(source, scope, Place()))
    assert len({piece.id for piece in whole}) == len(whole) > 8
    for piece in whole:
        later = [each for each in whole if each.place >= piece.place]
        assert list(exchanges.read(source, scope, piece.place)) == later


@pytest.mark.parametrize("form", ["json", "text"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_generic_agent_logs_keep_their_ids_in_the_archive(scratch, form, newline):
    text = (FIXTURES / f"generic-agent-{form}.txt").read_text(encoding="utf-8").replace("\n", newline)
    log = scratch.write("temp/model_responses/model_responses_1.txt", text)
    (live,) = read(scratch.root)
    assert live.moment in ("2026-03-14 09:30:25", "2026-04-02 21:05:25")
    assert live.has_prompt and "\n站点表共有 85 个观测站" in live.text
    for unwanted in (",127", "WORKING", "key_info", "file_", "system prompt", "单位厘米", "<"):
        assert unwanted not in live.text
    with zipfile.ZipFile(scratch.write(f"{ARCHIVES}/2026-03.zip", ""), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(log, "0314_0930-0314_0932.txt")
    log.unlink()
    assert read(scratch.root) == [live._replace(member="0314_0930-0314_0932")]


def test_the_digest_takes_its_year_from_the_archives(scratch):
    digest = scratch.write(
        f"{ARCHIVES}/all_histories.txt", (FIXTURES / "generic-agent-digest.txt").read_bytes()
    )
    os.utime(digest, (1.8e9, 1.8e9))  # January 2027
    zipfile.ZipFile(scratch.root / ARCHIVES / "2024-03.zip", "w").close()
    assert [(each.moment, each.said[0][1]) for each in read(scratch.root)] == [
        ("2024-03-14 09:30:00", "数一下站点表里有几个观测站"),
        ("2026-04-02 21:05:00", "核对观测站数量和单位"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_cloned_link_does_not_lead_to_another_projects_logs(scratch):
    scratch.at(scratch.root.parent).write("other/model_responses_1.txt", "=== Prompt ===\nTheirs\n")
    (scratch.root / "temp").mkdir()
    (scratch.root / "temp/model_responses").symlink_to(scratch.root.parent / "other")
    warnings = []
    assert read(scratch.root, warnings) == []
    assert "leads out of the project" in warnings[0]
