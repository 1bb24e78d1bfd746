"""Starting, adding to and closing sessions, and the long-session guard."""

import re
import time

import pytest

from whyso.base.errors import RefusedError, UnreadableError, UsageError
from whyso.formats.session.blocks import blocks
from whyso.formats.session.parse import Session
from whyso.operations.journal.record import record
from whyso.operations.sessions import update
from whyso.operations.sessions.intent import guess_intent
from whyso.operations.workspace import Workspace

INDEX = ".memory/clients/codex/SUMMARY.md"
ROUTING = {
    "instructionRefId": "msg-0007",
    "decisionId": "sha256:" + "0123456789abcdef" * 4,
    "authority": "host-event",
    "digestStrength": "compat",
    "selectedPortableDecision": "plan_first",
    "nativeStatus": "ineligible",
    "fallbackReason": "NATIVE_NOT_PHASE1",
}


@pytest.fixture
def workspace(scratch):
    return Workspace(scratch.root)


@pytest.fixture
def started(workspace):
    return update.start(workspace, "codex", "dev", "Add an export")


def headings(kept):
    return "".join(line[4] for line in kept.block.text.split("\n") if line.startswith("### "))


def keeps_every_line(before, after):
    rest = iter(after.split("\n"))
    return all(line in rest for line in before.split("\n"))


def test_the_commands_keep_a_session_that_git_ignores(repository):
    identity = repository.run("session", "start", "--agent", "Gemini", "--intent", "dev+fix").stdout.strip()
    assert re.fullmatch(r"gemini/\d{4}-\d\d-\d\d#01", identity)
    added = repository.json(
        "session", "round", identity, "--user", "Add it", "--did", "Done", "--file", "a.py:new"
    )
    assert (added["id"], added["round"], added["paused"], added["state"]) == (identity, 1, False, "active")
    assert (
        repository.json("session", "save", identity, "--summary", "Export works")["title"] == "Export works"
    )
    closed = repository.json("session", "close", identity)
    assert (closed["state"], closed["fields"]["Files"]) == ("completed", "a.py")
    assert "（待补充）" in repository.read(closed["path"])
    rows = repository.read(".memory/clients/gemini/SUMMARY.md").splitlines()[6:]
    assert [row.split(" | ")[1:4] + row.split()[-2:-1] for row in rows] == [
        ["01", "dev+fix", "未命名任务", "🔄"],
        ["01", "dev+fix", "Export works", "✅"],
    ]
    assert repository.git("status", "--porcelain") == ""
    assert repository.json("show", identity)["state"] == "completed"


def test_numbers_come_from_the_file_and_pass_99(scratch, workspace, started):
    scratch.append(started.path, "\n## 会话 99\n\n状态：✅")
    assert update.start(workspace, "codex", "chat").id.endswith("#100")
    assert update.start(workspace, "cursor", "chat").id.endswith("#01")
    assert [block.state for block in blocks(scratch.read(started.path))] == ["active", "completed", "active"]


def test_interleaved_sessions_stay_in_their_blocks_and_lose_no_line(scratch, workspace, started):
    other = update.start(workspace, "codex", "fix")
    for turn in range(3):
        for kept in (started, other):
            before = scratch.read(kept.path)
            update.add_round(workspace, kept.id, user=kept.id, did="work", files=[f"{turn}.py"])
            update.save(workspace, kept.id, decisions=[f"{kept.id} {turn}"])
            assert keeps_every_line(before, scratch.read(kept.path))
    update.close(workspace, started.id)
    first, second = map(Session, blocks(scratch.read(started.path)))
    assert (first.state, second.state) == ("completed", "active")
    assert [each.user for each in first.rounds] == [started.id] * 3
    assert second.decisions == [f"{other.id} {turn}" for turn in range(3)]
    assert first.block.text.count("| 轮次 |") == first.block.text.count("| 文件 |") == 1


def test_a_session_that_crosses_midnight_keeps_its_file_and_day(scratch, workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "localtime", lambda: time.strptime("2026-03-14 23:59", "%Y-%m-%d %H:%M"))
        late = update.start(workspace, "codex", "dev")
    today = update.start(workspace, "codex", "chat")
    update.add_round(workspace, late.id, user="after midnight", did="went on")
    update.close(workspace, late.id)
    assert "after midnight" in scratch.read(late.path) and "after midnight" not in scratch.read(today.path)
    assert scratch.read(INDEX).splitlines()[-1].startswith("| 2026-03-14 | 01 |")


def test_the_form_is_compact_until_the_third_file(workspace, started):
    update.add_round(workspace, started.id, user="u", did="d", files=["a.py:new"])
    kept = update.save(workspace, started.id, files=["./a.py", "b.py"])
    assert (headings(kept), kept.guard.form) == ("🎯📨", "compact")
    kept = update.add_round(workspace, started.id, user="u", did="d", files={"c.py": "deleted"})
    assert (headings(kept), kept.guard.form) == ("🎯📨📦", "full")
    assert Session(kept.block).checkpoint == {"a.py": "new", "b.py": "changed", "c.py": "deleted"}


def test_sections_come_in_order_and_only_once(scratch, workspace, started):
    scratch.write("reports/a b.md", "report")
    given = {"followups": ["later"], "routing": ROUTING, "decisions": ["CSV"], "reports": ["reports/a b.md"]}
    for name, value in [*given.items(), ("tasks", ["a", "b", "c"]), ("files", ["a.py"])]:
        kept = update.save(workspace, started.id, **{name: value})
    assert (headings(kept), kept.guard.form) == ("🎯📋📨📄💡🧭⚠📦", "full")
    assert update.save(workspace, started.id, **given).block == kept.block
    assert f"| msg-0007 | {ROUTING['decisionId']} | host-event / compat | plan_first |" in kept.block.text
    update.close(workspace, started.id)
    index = scratch.read(INDEX)
    assert "[a b.md](<../../../reports/a b.md>)" in index
    assert not re.search("msg-0007|sha256|CSV|later", index)


def test_a_later_goal_and_intent_are_added_beside_the_guess(scratch, workspace):
    started = update.start(workspace, "codex", summary="why does the export crash?")
    kept = update.save(workspace, started.id, summary="Mend the export's encoding", intent="fix")
    assert keeps_every_line(started.block.text, kept.block.text)
    assert (Session(started.block).intent, Session(kept.block).intent) == ("analyze", "fix")
    update.close(workspace, started.id)
    assert "| fix | Mend the export's encoding |" in scratch.read(INDEX)


def test_tasks_and_follow_ups_are_finished_by_adding_a_line(workspace, started):
    update.save(workspace, started.id, tasks=["read", "write ✅"], followups=["docs", "tests"])
    read = Session(update.save(workspace, started.id, done=["T1", "2"]).block)
    assert [item.done for item in (*read.tasks.values(), *read.followups.values())] == [
        True,
        True,
        False,
        True,
    ]
    with pytest.raises(RefusedError, match="No task or follow-up"):
        update.save(workspace, started.id, done=["T9"])


def test_a_decision_in_the_journal_is_cited_by_id(workspace, started):
    question = "How long do we cache?"
    entry = record(workspace, question, chosen="Five minutes", why="Read-only page", reversible=True).entry
    kept = update.save(workspace, started.id, decisions=[entry.id, question, "Five minutes", "Use CSV"])
    assert Session(kept.block).decisions == [
        f"{question} ({entry.id})",
        f"Five minutes ({entry.id})",
        "Use CSV",
    ]


def test_the_guard_notes_checkpoints_and_asks_for_a_save(workspace, started):
    kept = [None, *(update.add_round(workspace, started.id, user="u", files=["a.py"]) for _ in range(16))]
    assert [each.guard.stage for each in kept[10:]] == ["none", *["note"] * 3, *["checkpoint"] * 2, "save"]
    assert "第 11 轮" in kept[11].block.text and "第 " not in kept[10].block.text
    assert (headings(kept[13]), headings(kept[14])) == ("🎯📨", "🎯📨📦")
    assert (kept[15].guard.save_due, kept[16].guard.save_due, kept[16].paused) == (False, True, False)
    assert not update.save(workspace, started.id).guard.save_due
    # That save ended no pause, so the fifth file still brings one.
    assert update.add_round(workspace, started.id, user="u", files=list("bcde")).paused


def test_a_hard_pause_lasts_until_a_save_and_arms_again_five_rounds_later(scratch, workspace, started):
    def rounds(count):
        return [
            update.add_round(workspace, started.id, user="u", files=list("abcde")).paused
            for _ in range(count)
        ]

    assert rounds(15) == [False] * 14 + [True]
    assert "⛔ PAUSE" in scratch.run("session", "round", started.id, "--user", "u", "--did", "d").stdout
    assert update.save(workspace, started.id, files=["f"], automatic=True).paused
    assert update.status(workspace, started.id).paused
    assert not scratch.json("session", "save", started.id)["paused"]
    assert rounds(6) == [False] * 4 + [True] * 2
    update.close(workspace, started.id)
    status = update.status(workspace, started.id)
    assert (status.is_open, status.paused) == (False, False)
    assert update.status(workspace, "codex/2020-01-01#01") is None


def test_hundreds_of_files_and_a_huge_prompt_make_no_long_line(scratch, workspace, started):
    paths = [f"src/{'x' * 200}/{number}.py" for number in range(400)]
    kept = update.add_round(workspace, started.id, user="word " * 200_000, did="d", files=paths)
    assert kept.guard.file_count == 400
    assert max(map(len, scratch.read(kept.path).split("\n"))) < 2_000


def test_closing_twice_adds_nothing_and_a_closed_session_takes_no_round(scratch, workspace, started):
    update.close(workspace, started.id)
    before = scratch.read(started.path), scratch.read(INDEX)
    update.close(workspace, started.id)
    with pytest.raises(RefusedError, match="is closed"):
        update.add_round(workspace, started.id, user="more")
    assert (scratch.read(started.path), scratch.read(INDEX)) == before


def test_a_hand_edited_index_keeps_its_line_endings_and_its_table(scratch, workspace, started):
    scratch.write(INDEX, (scratch.read(INDEX) + "\n## Notes\n\nmine").replace("\n", "\r\n"))
    update.close(workspace, started.id)
    assert scratch.read(INDEX).endswith("| ✅ |\r\n\r\n## Notes\r\n\r\nmine\r\n")


def test_an_unreadable_index_stops_a_start_before_anything_is_written(scratch, workspace):
    scratch.write(INDEX, b"\xff\xfe#\x00")
    with pytest.raises(UnreadableError, match="not UTF-8"):
        update.start(workspace, "codex", "dev")
    assert not (scratch.root / ".memory/clients/codex/tasks").exists()


@pytest.mark.parametrize(
    "routing", [["note=hello"], ["authority=the user said so"], ["decisionId=7"], ["authority"]]
)
def test_the_routing_reference_takes_nothing_but_its_fields(scratch, workspace, started, routing):
    with pytest.raises(UsageError, match="`routing`"):
        update.save(workspace, started.id, decisions=["kept out too"], routing=routing)
    assert scratch.read(started.path) == started.block.text


def test_bad_names_are_refused_with_a_remedy(scratch):
    assert (
        "--agent" in scratch.json("session", "start", "--agent", "../x", "--intent", "dev", status=2)["error"]
    )
    assert (
        "joined by +"
        in scratch.json("session", "start", "--agent", "a", "--intent", "dev/fix", status=2)["error"]
    )
    assert "looks like" in scratch.json("session", "close", "../../x#1", status=2)["error"]
    assert "no session" in scratch.json("session", "close", "codex/2026-01-01#01", status=1)["error"]
    assert not (scratch.root / ".memory").exists()


@pytest.mark.parametrize("link", [".memory", ".devcodex"])
def test_a_cloned_link_does_not_lead_sessions_out_of_the_project(scratch, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (scratch.root / link).symlink_to(outside)
    assert (
        "leads out" in scratch.json("session", "start", "--agent", "a", "--intent", "dev", status=1)["error"]
    )
    assert list(outside.iterdir()) == []


def test_a_worktree_keeps_its_sessions_in_the_main_one(repository, tmp_path):
    repository.git("worktree", "add", "-q", tmp_path / "side")
    side = Workspace(tmp_path / "side")
    started = update.start(side, "codex", "dev")
    update.add_round(side, started.id, user="u", files=[str(tmp_path.resolve() / "side/src/a.py")])
    repository.git("worktree", "remove", "--force", tmp_path / "side")
    assert repository.json("resume")["session"]["files"] == {"src/a.py": "changed"}


@pytest.mark.parametrize(
    ("prompt", "intent"),
    [
        ("Add a CSV export", "dev"),
        ("Can you fix the login?", "fix"),
        ("The build fails on Windows", "fix"),
        ("What does this prefix mean?", "chat"),
        ("Why does it crash?", "analyze"),
        ("Review this branch", "audit"),
        ("continue", "resume"),
        ("帮我实现导出功能", "dev"),
        ("登录页报错了", "fix"),
        ("分析一下性能瓶颈", "analyze"),
        ("这个参数是什么意思？", "chat"),
        ("继续上次的工作", "resume"),
        ("", "other"),
    ],
)
def test_an_intent_is_guessed_from_the_first_prompt(prompt, intent):
    assert guess_intent(prompt) == intent
