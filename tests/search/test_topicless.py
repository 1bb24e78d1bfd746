"""Questions about the past that name no topic, and the asking session's own words."""

import pytest
from support.hook_host import Host
from support.teamwork import decide, worktree
from support.transcript_hosts import say

from whyso.search.topicless import wish_in


@pytest.fixture
def recorded(scratch, project):
    scratch.write("docs/decisions.md", "## 2021-12-09 — Oak piers\n\nThey last.\n")
    assumed = project.record("缓存多久？", chosen="五分钟", why="容易改", reversible=True).entry
    return assumed, project.note("潮位单位", conclusion="潮位以毫米整数存储。").entry


@pytest.mark.parametrize(
    "question",
    [
        *"之前怎么定的 上次为什么这么干 当时怎么决策的 之前有没有历史结论 上次完成了什么 我們上次決定了什麼".split(),
        *("what did we decide last time?", "Why did we do it this way?", "any earlier decisions?"),
        *("what did we finish last session?", "catch me up", "what's new?", "where did we stop?"),
        *("what changed today?", "summarize today's decisions", "what are the key decisions?"),
    ],
)
def test_the_latest_records_answer(project, recorded, question):
    hits = project.recall(question, n=2)
    assert {(hit.id, hit.weak) for hit in hits} == {(entry.id, False) for entry in recorded}


@pytest.mark.parametrize(
    "question",
    [
        *("做了哪些假设", "有什么待确认的", "还有哪些没确认的", "what did you assume?"),
        *("what is waiting for my review?", "what needs my review?", "which assumptions are unconfirmed?"),
    ],
)
def test_the_queue_answers(project, recorded, question):
    assert [hit.id for hit in project.recall(question)] == [recorded[0].id]


@pytest.mark.parametrize(
    "question", ["2021年12月9日定了什么", "12月9日定了什么", "what did we decide on December 9?"]
)
def test_a_day_answers(project, recorded, question):
    assert project.recall(question)[0].title == "Oak piers"


@pytest.mark.parametrize(
    "question",
    [
        "session",
        "what did we decide about sessions?",
        "之前缓存是怎么定的",
        "上下文",
        "why is the status open to all?",
        "how do we resume a session?",
        "怎么恢复会话任务",
        "how do we resume a new session?",
        "what did we decide on the key?",
        "key decisions on caching",
    ],
)
def test_a_topic_is_searched_for(question):
    assert wish_in(question) is None


def test_the_asking_session_is_no_answer_but_an_earlier_one_is(scratch, project, monkeypatch):
    scratch.run("init", "--host", "claude-code")
    for session, prompt in (("old", "Paint the gauge house"), ("new", "Make the gauge retry on a timeout")):
        host = Host(scratch, session=session)
        host.send("start")
        host.send("prompt", prompt=prompt)
        say("claude-code", scratch.root, prompt, "I read the code first.", session=session)
    monkeypatch.setenv("WHYSO_SESSION", "new")
    for question in ("should the gauge retry on a timeout", "上次完成了什么"):
        said = [hit.text for hit in project.recall(question)]
        assert said and not any("retry" in text for text in said)


@pytest.mark.parametrize(
    "question",
    [
        "给我完整会话",
        "恢复刚才的上下文",
        "show me the full conversation",
        "what were we just doing?",
        "刚才在聊什么",
        "where were we?",
    ],
)
def test_the_session_answers_without_the_question_itself(scratch, project, monkeypatch, question):
    say("claude-code", scratch.root, "Mend the net", "It is mended.", question, session="own")
    monkeypatch.setenv("WHYSO_SESSION", "own")
    assert [hit.title for hit in project.recall(question)] == ["Mend the net"]


@pytest.mark.parametrize("question", ["What are the key decisions?", "有哪些关键决策"])
def test_the_pinned_decisions_answer(project, recorded, question):
    project.annotate("docs/decisions.md:1", pin=True)
    assert [hit.title for hit in project.recall(question)] == ["Oak piers"]


def test_the_queue_and_show_cover_other_worktrees(repository):
    shared = decide(repository, "cache")
    repository.commit()
    apart = decide(worktree(repository, "feature"), "queue")
    repository.run("confirm", shared.id)
    assert [hit["id"] for hit in repository.json("recall", "what is waiting for me?")["entries"]] == [
        apart.id
    ]
    assert repository.json("show", apart.id)["title"] == "Which queue?"
