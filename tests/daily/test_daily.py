import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.strategies import awkward_text

from whyso import RefusedError
from whyso.base.text import one_line
from whyso.formats import daily, kinds

bullets = st.lists(
    awkward_text.map(lambda text: "x " + one_line(text)) | st.sampled_from(["# a", "**b**", "\\c"]),
    max_size=3,
)


def today():
    return f"memory/daily_logs/{time.strftime('%Y-%m-%d')}.md"


@given(awkward_text, awkward_text, bullets, st.booleans())
def test_rendering_then_parsing_returns_any_note_unchanged(conclusion, why, items, chinese):
    note = daily.Note(
        "Topic ｜ one", "So " + conclusion, "", tuple(items), "As " + why, (), tuple(items), ("a", "b"), "L2"
    )
    text = daily.render(note, "9m4hzr2b", "2026-08-12 14:03:22", chinese=chinese)
    first, second = kinds.DAILY.parse(f"{text}\n{text}", "memory/daily_logs/2026-08-12.md", 1)
    assert daily.note_of(first) == daily.note_of(second) == note
    assert (first.id, first.state, first.time) == ("9m4hzr2b", "applied", "14:03:22")


def test_a_note_follows_the_template_in_its_own_language(scratch):
    entry = scratch.json(
        "note", "缓存 TTL", "--conclusion", "看板缓存五分钟", "--tag", "cache", "--tag", "dashboard"
    )
    scratch.json("note", "Queue", "--conclusion", "Imports go through a queue")
    chinese, english = scratch.read(today()).split("\n## ")
    assert chinese.split("\n")[0].endswith(" ｜缓存 TTL")
    assert f"  tags: [cache, dashboard]\n  status: decided\n  upgrade: none\n  id: {entry['id']}\n" in chinese
    assert [line[4:] for line in chinese.split("\n") if line.startswith("### ")] == list(
        daily.SECTIONS.values()
    )
    assert [line[4:] for line in english.split("\n") if line.startswith("### ")] == list(daily.SECTIONS)
    assert scratch.read("memory/daily_logs/README.md") == daily.RULES_PAGE
    assert [each["layer"] for each in scratch.json("list")["entries"]] == ["daily", "daily"]


def test_the_settings_pin_the_labels(scratch, project):
    scratch.write(".whyso/config.toml", 'language = "zh"')
    assert "### 结论" in project.note("Queue", conclusion="Imports go through a queue").entry.text


def test_a_retry_writes_nothing_and_a_correction_is_a_new_entry(scratch, project):
    first = project.note("Port", conclusion="The gauge listens on 502", rules=["Check it"])
    before = scratch.read(today())
    assert (
        project.note("Port", conclusion="The gauge listens on 502", rules=["Check it"]).entry.id
        == first.entry.id
    )
    corrections = [project.note("Port", conclusion="It is 5020", supersedes=first.entry.id) for _ in range(2)]
    assert [each.is_new for each in corrections] == [True, False]
    assert [hit.id for hit in project.recall("gauge listens")] == [corrections[0].entry.id]
    assert scratch.read(today()).startswith(before)
    with pytest.raises(RefusedError, match="already superseded"):
        project.note("Port", conclusion="It is 80", supersedes=first.entry.id)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"conclusion": ""}, "no conclusion"),
        ({"conclusion": "待定"}, "no conclusion"),
        ({"conclusion": "暂无结论，继续排查"}, "no conclusion"),
        ({"conclusion": "Maybe it is the cache"}, "no conclusion"),
        ({"why": '{"role":"user","content":"a"}\n{"role":"assistant","content":"b"}'}, "dialogue"),
        ({"why": "账号 admin 密码 Abc" + "12345"}, "secret"),
        ({"conclusion": "Should we use Redis?"}, "no conclusion"),
        ({"background": "User: fix it\nAssistant: done"}, "dialogue"),
        ({"background": "用户：改一下。助手：好的"}, "dialogue"),
        ({"why": 'Traceback (most recent call last):\n  File "a.py", line 1'}, "tool output"),
        ({"why": "$ make\nINFO building\nINFO linking\nERROR failed"}, "tool output"),
        ({"why": "很长的理由" * 400}, "too long"),
        ({"tags": ["密码：" + "hu7Ter" + "2xyz9"]}, "tags"),
    ],
)
def test_red_lines_are_refused_with_a_reason(scratch, project, fields, reason):
    with pytest.raises(RefusedError, match=reason):
        project.note("Topic", **{"conclusion": "It works now"} | fields)
    assert not (scratch.root / "memory").exists()


@pytest.mark.parametrize(
    "why",
    [
        "用户：只读\n助手：可以编辑\n管理员：全部",
        "$ make build\n$ make test\n$ make deploy",
        "- User: reads\n- Agent: edits",
    ],
)
def test_roles_and_commands_are_no_pastes(project, why):
    assert project.note("Topic", conclusion="It works now", why=why).is_new


def test_the_template_matches_no_question_but_a_wordy_one_finds_the_note(project):
    noted = project.note("Pagination", conclusion="List endpoints use cursor pagination.").entry
    project.note("图片存储", conclusion="图片放在对象存储里")
    assert project.recall("what are the rules for tags?") == project.recall("背景色是怎么定的") == []
    hit = project.recall("Can you remind me what we ended up doing about pagination and why?")[0]
    assert (hit.id, hit.weak) == (noted.id, False)
    assert len(project.recall("今天做了什么")) == len(project.recall("最近做了哪些决定")) == 2


def test_unusual_length_and_volatile_state_get_advice(project):
    assert project.note("Usual", conclusion="The user agent is fixed", why="word " * 200).advice == []
    advice = " ".join(project.note("Odd", conclusion="It ran as pid 4312 from /tmp/build-1").advice)
    assert all(word in advice for word in ("short", "process id", "temporary path"))


def test_a_torn_note_is_never_shown_as_whole(scratch, project):
    project.note("缓存", conclusion="五分钟")
    whole = scratch.read(today()).encode()
    for cut in range(4, len(whole) - 1, 3):
        scratch.write(today(), whole[:cut])
        project.note("队列", conclusion="先进先出")
        assert sorted(entry.state for entry in project.list()) == ["applied", "incomplete"], whole[:cut]


def test_a_hand_written_entry_takes_its_date_from_the_file(scratch, project):
    scratch.write(
        "memory/daily_logs/2026-03-04.md",
        "# 2026-03-04\r\n\r\n## 09:30:00 | 潮位\r\n\r\n### 结论：\r\n用毫米",
    )
    (entry,) = project.list()
    assert (entry.date, entry.title, entry.choice, entry.state) == ("2026-03-04", "潮位", "用毫米", "applied")


def test_wrap_prints_the_closing_lines(scratch):
    entry = scratch.json("note", "Queue", "--conclusion", "Imports go through a queue")
    logged = scratch.run("wrap", "--logged", entry["id"], "--next", "Watch it").stdout
    assert logged == f"Logged: {today()}:1 — Queue ({entry['id']})\nIn progress: nothing\nNext: Watch it\n"
    assert scratch.run("wrap", "--skip", "只改了错别字").stdout.startswith("未记录：只改了错别字\n进行中：无")
    assert "--skip" in scratch.json("wrap", status=2)["error"]
    assert "No entry" in scratch.json("wrap", "--logged", "3fv8w1tc", status=1)["error"]


def test_a_note_ends_the_task_with_the_handoff_list(scratch, project):
    scratch.write(
        "DECISIONS.md", "## 2020-01-01 — Old?\n\n**Question:** Old?\n**Chosen:** Yes\n**Outcome:** assumed\n"
    )
    assumed = project.record("Which port?", chosen="5020", why="The default", reversible=True).entry
    waiting = project.record("Drop the archive?", risks=["data-loss"]).entry
    noted = project.note("Buoy", conclusion="It listens.", why="Tested.", next=["Watch it"], doing="The docs")
    assert noted.advice == []
    assert noted.lines[1:] == [
        "In progress: The docs",
        "Next: Watch it",
        f"Needs your decision: Drop the archive? ({waiting.id})",
        f"Assumed: Which port? → 5020 ({assumed.id})",
        "Others waiting in `whyso review`: 1",
    ]
    assert project.wrap(logged=noted.entry.id, doing="The docs", next="Watch it").lines == noted.lines


def test_cues_find_a_note_also_when_a_retry_adds_them(project):
    first = project.note("Buoy", conclusion="It listens on 5020.", cues=["connection refused, at sea"])
    again = project.note("Buoy", conclusion="It listens on 5020.", cues=["浮标端口"])
    assert not again.is_new and "refused" not in first.text
    assert [project.recall(words)[0].id for words in ("connection refused", "浮标端口")] == [
        first.entry.id
    ] * 2


def test_a_note_in_a_sparse_checkout_keeps_the_days_committed_notes(repository):
    repository.run("note", "First", "--conclusion", "One is so.")
    repository.commit()
    repository.git("sparse-checkout", "set", "src")
    repository.run("note", "Second", "--conclusion", "Two is so.")
    assert [entry["title"] for entry in repository.json("list")["entries"]] == ["Second", "First"]
    assert not [line for line in repository.git("diff").splitlines() if line[:1] == "-" and line[:3] != "---"]
