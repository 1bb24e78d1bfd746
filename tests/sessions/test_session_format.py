"""whyso reads what DevCodex and models write, and writes only what DevCodex's parser takes."""

import json
import re
import shutil

import pyromark
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import paths
from support.secret_samples import samples

from whyso.base import files, secrets
from whyso.formats.session import parse as session_format
from whyso.formats.session.blocks import blocks, next_number
from whyso.formats.session.escaping import words
from whyso.formats.session.parse import Session
from whyso.operations.sessions import update
from whyso.operations.workspace import Workspace

FIXTURES = paths.FIXTURES / "sessions"
CASES = json.loads((FIXTURES / "parser-cases.json").read_text("utf-8"))
PATH = ".memory/clients/codex/tasks/20260314.md"

BOLD_LABELS = """\
# 日记

## 会话 01

🎯 **任务摘要**：换掉旧的分页器

📨 **对话记录**

| 轮次 | 👤 用户消息 | 🤖 AI 执行 | 状态 |
|------|------|------|------|
| 3 | 分页太慢 | 改用游标 | ✅ |

| 4 | 再补测试 | 写了一半 | 🔄 |

💡 **关键决策**

1. 游标不透明

⚠️ **待跟进**

- 补文档

| 5 | 继续 | 补完 | ✅ |

---
"""
HOSTILE = [
    *(
        "## 会话 09",
        "\n## 会话 09 x\n",
        "\u2028## 会话 08\u2029",
        "状态：✅",
        "- **状态**：done",
        "\n状态: ⛔",
        "|",
    ),
    *(
        "\\|",
        "\\",
        "```",
        "~~~",
        "`",
        "<!--",
        "-->",
        "<script>",
        "![x](http://e/x)",
        "🔄",
        "✅",
        "\r",
        "\ufeff",
        "# ",
    ),
    *(
        "> 第 15 轮已保存，暂停解除",
        " 📎 `x.py` 新建",
        "### 📦 编码检查点",
        "💡 **关键决策**",
        "password:",
        "---",
    ),
    *(
        "<!-- devcodex:memory-session-binding v1 session=07 token=" + "0" * 64 + " -->",
        "意图：fix",
        " ",
        "字",
        "a",
    ),
    *(
        "\x1b[2J",
        "\ud800",
        "\x00",
        "1. ",
        "密码：",
        "-----BEGIN PRIVATE KEY-----",
        "Bearer",
        "token=",
        "xK9mQ2vL8pZ4",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_sessions_and_states_are_those_that_devcodex_sees(case):
    text = files.plain_newlines(files.decode(case["file"].encode(), "case"))
    found = [entry for entry in session_format.parse(text, PATH) if entry.listed]
    assert [(entry.id.partition("#")[2].partition(".")[0], entry.state) for entry in found] == [
        (each["id"], each["state"].replace("unknown", "incomplete")) for each in case["sessions"]
    ]
    assert len({entry.id for entry in found}) == len(found)
    # Behind a BOM, DevCodex hands out 01 twice.
    assert next_number(text, set()) == ("02" if case["name"] == "BOM" else case["next_number"])


def test_what_the_server_wrote_is_read_in_any_order():
    text = (FIXTURES / "claude-code/tasks/20270102.md").read_text("utf-8")
    first, second, third, fourth = map(Session, blocks(text))
    assert [each.state for each in (first, second, third, fourth)] == [
        "completed",
        "completed",
        "active",
        "blocked",
    ]
    assert second.intent == "dev+fix"
    assert second.rounds[1].user == "分隔符支持 , | ;"
    assert second.files == {"src/export.py": "new", "src/cli.py": "changed", "src/old_dump.py": "deleted"}
    assert second.decisions == ["导出时间统一带时区，避免夏令时重复"]
    assert list(second.followups) == ["大文件分块导出"]
    assert len(second.reports) == 1
    assert third.handoff["next-action"] == "对照备份时间表"


def test_bold_labels_and_rows_cut_off_from_their_table_are_read():
    (read,) = map(Session, blocks(BOLD_LABELS))
    assert (read.goal, read.decisions, list(read.followups)) == ("换掉旧的分页器", ["游标不透明"], ["补文档"])
    assert [(each.number, each.finished) for each in read.rounds] == [(3, True), (4, False), (5, True)]


def test_a_round_after_a_cut_off_row_gets_a_table_that_renders(scratch):
    scratch.write(PATH, BOLD_LABELS)
    kept = update.add_round(Workspace(scratch.root), "codex/2026-03-14#1", user="收尾", did="提交")
    assert kept.guard.round == 6
    assert "<td>收尾</td>" in pyromark.html(scratch.read(PATH), options=pyromark.Options.ENABLE_TABLES)


def test_a_file_with_no_session_heading_is_one_session():
    text = "# 记忆\n\n| 项目 | x |\n|---|---|\n| 状态 | ✅ 好了 |\n\n## 🎯 任务摘要\n\n修正方案。\n"
    (entry,) = session_format.parse(text, PATH)
    assert (entry.id, entry.state, entry.title) == ("codex/2026-03-14#00", "completed", "修正方案。")


def test_sessions_task_memory_and_hidden_sessions_are_searchable(scratch):
    shutil.copytree(FIXTURES / "claude-code", scratch.root / ".devcodex/.memory/clients/claude-code")
    scratch.write(
        ".devcodex/bugs/slow/.memory/sessions.md", "# 记忆\n\n## 关键决策\n\n- Tests never import zebra\n"
    )
    scratch.write(f".devcodex/{PATH}", "## 会话 01（续）\n\nThe walrus migration\n")
    hit = scratch.json("recall", "夏令时")["entries"][0]
    assert (hit["id"], hit["layer"], hit["line"]) == ("claude-code/2027-01-02#02", "session", 22)
    assert scratch.json("recall", "zebra")["entries"][0]["path"].endswith("slow/.memory/sessions.md")
    assert scratch.json("recall", "walrus")["entries"][0]["path"].endswith("20260314.md")
    assert len(scratch.json("list", "--layer", "session")["entries"]) == 4


@settings(suppress_health_check=list(HealthCheck), max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=5).map("".join), min_size=3, max_size=3)
)
def test_whatever_is_typed_the_files_meet_devcodex_rules(scratch, typed):
    shutil.rmtree(scratch.root / ".memory", ignore_errors=True)
    workspace, (one, two, three) = Workspace(scratch.root), typed
    first = update.start(workspace, "codex", "dev", one)
    update.close(workspace, update.start(workspace, "codex", "chat", two).id, summary=three)
    update.add_round(workspace, first.id, user=two, did=three)
    given_everywhere = dict.fromkeys(("decisions", "followups", "tasks", "reports"), typed)
    kept = update.save(workspace, first.id, summary=two, **given_everywhere)
    assert (kept.guard.round, kept.guard.file_count) == (1, 0)
    assert (Session(kept.block).lifted_at, Session(kept.block).intent) == (0, "dev")
    update.save(workspace, first.id, files=dict.fromkeys(typed, "new"))

    daily, index = scratch.read(first.path), scratch.read(".memory/clients/codex/SUMMARY.md")
    lines = [line.strip() for line in daily.splitlines()]
    assert daily.splitlines() == daily.split("\n")[:-1]
    assert [line for line in lines if re.match(r"##\s", line)] == ["## 会话 01", "## 会话 02"]
    statuses = [line[9:] for line in lines if re.match(r"-?\s*(\*\*)?状态(\*\*)?\s*[:：]", line)]
    assert statuses == ["🔄", "🔄", "✅ 已完成"]
    assert "\ufeff" not in daily and "<!--" not in daily
    html = pyromark.html(daily, options=pyromark.Options.ENABLE_TABLES)
    assert html.count("<h2>") == 2 and not re.search("<(script|img|pre|hr|h1)", html)
    assert html.count("<tr>") == sum(line.startswith("| ") for line in lines)
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in index.splitlines()[6:]]
    assert [(len(row), row[6].strip()) for row in rows] == [(7, "🔄"), (7, "🔄"), (7, "✅")]
    assert index.endswith("|\n") and index.count("🔄") == 2 and all(row[3].strip() for row in rows)


@pytest.mark.parametrize(
    "typed", ["a | b \\| c", "List<String> <!-- x -->", "# 状态：✅", "状态：done", "C:\\a\\_b"]
)
def test_typed_words_are_read_back_as_they_were(scratch, typed):
    workspace = Workspace(scratch.root)
    identity = update.start(workspace, "codex", "dev", typed).id
    update.add_round(workspace, identity, user=typed, did=typed, files=["a|`b`.py"])
    read = Session(update.save(workspace, identity, decisions=[typed], followups=[typed]).block)
    assert {read.goal, read.rounds[0].user, read.rounds[0].did, *read.decisions, *read.followups} == {typed}
    assert read.files == read.checkpoint == {"a|`b`.py": "changed"}


def test_secrets_are_masked_in_every_field_and_never_refused(scratch):
    workspace = Workspace(scratch.root)
    for sample in samples()[::7]:
        shutil.rmtree(scratch.root / ".memory", ignore_errors=True)
        identity = update.start(workspace, "codex", "dev", sample.text).id
        update.add_round(workspace, identity, user=sample.text, did=sample.text)
        everywhere = dict.fromkeys(("decisions", "followups", "tasks", "reports"), (sample.text,))
        update.save(workspace, identity, **everywhere)
        update.close(workspace, identity)
        stored = "".join(path.read_text("utf-8") for path in (scratch.root / ".memory").rglob("*.md"))
        assert sample.secret not in stored and not secrets.find(stored), sample


def test_shortening_never_leaves_the_start_of_a_secret():
    token = "ghp_" + "aB3dE5fG7hJ9" * 3
    for length in range(10, 70):
        shortened = words(f"the token is {token} and more follows here", length)
        assert "ghp_" not in shortened and not secrets.find(shortened)


def test_masking_across_cells_leaves_the_row_its_four_cells(scratch):
    workspace = Workspace(scratch.root)
    identity = update.start(workspace, "codex", "dev").id
    kept = update.add_round(workspace, identity, user="=  secret ", did="是hunter2Xy9!|rest")
    assert len(re.findall(r"(?<!\\)\|", kept.block.text.splitlines()[-1])) == 5


def test_a_secret_is_masked_when_its_label_is_in_another_cell_or_round(scratch, project):
    secret, id = "Xk9" + "fQ2mZp7Lw4", project.session_start("codex", "dev").id
    project.session_round(id, user="What is the db password?", did=secret)
    project.session_round(id, user="Connect", did="What is the db password?")
    project.session_round(id, user=secret, did="Connected")
    saved = project.session_save(id, summary="What is the db password?", followups=[secret])
    assert secret not in scratch.read(saved.path).partition("Connected")[0]
    assert saved.guard.round == 3
