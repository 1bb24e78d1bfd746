"""The person's answers and approved plans are read from transcripts, from any place that a turn gave."""

import json

import pytest
from support.transcript_hosts import say

from whyso import hosts
from whyso.hosts.common.transcript import AGENT, ANSWER, PLAN, USER, Place
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace

ASKED = {
    "questions": [{"id": "db", "header": "DB", "question": "Which DB?", "options": [{"label": "SQLite"}]}]
}
ANSWERED = (ANSWER, "Which DB? → SQLite")
PLANNED = (PLAN, "Queue it")


def codex_item(kind, **fields):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, **fields}}}


def gemini_row(name, **call):
    return {"id": name, "type": "gemini", "content": "", "toolCalls": [{"id": "1", "name": name, **call}]}


def qwen_row(**shown):
    return {"type": "tool_result", "toolCallResult": {"resultDisplay": shown}}


def rows_of(host, plan_file):
    codex_call = {"name": "request_user_input", "call_id": "1", "arguments": json.dumps(ASKED)}
    codex_result = {"call_id": "1", "output": '{"answers":{"db":{"answers":["SQLite"]}}}'}
    gemini_result = [{"functionResponse": {"response": {"output": '{"answers":{"0":"SQLite"}}'}}}]
    call = {"type": "function_call", "name": "AskUserQuestion", "callId": "1"}
    return {
        "claude-code": [
            {"type": "user", "toolUseResult": {**ASKED, "answers": {"Which DB?": "SQLite"}}},
            {"type": "user", "toolUseResult": "User rejected tool use"},
            {"type": "user", "toolUseResult": {"plan": "Queue it"}},
        ],
        "codex": [
            *({"type": "response_item", "payload": payload} for payload in (codex_call, codex_result)),
            codex_item("Plan", text="Poll it"),
            codex_item("UserMessage", content="No"),
            codex_item("Plan", text="Queue it"),
            codex_item("UserMessage", content="Implement the plan."),
        ],
        "gemini": [
            gemini_row("ask_user", args=ASKED),
            gemini_row("ask_user", args=ASKED, result=gemini_result),
            gemini_row("exit_plan_mode", resultDisplay=f"Feedback: Plan approved: {plan_file}"),
            gemini_row("exit_plan_mode", resultDisplay=f"Plan approved: {plan_file}"),
        ],
        "qwen": [
            qwen_row(
                type="ask_user_question_answers", answers=[{"question": "Which DB?", "answer": "SQLite"}]
            ),
            qwen_row(type="plan_summary", message="Plan was rejected.", plan="Poll it"),
            qwen_row(type="plan_summary", message="User approved.", plan="Queue it"),
        ],
        "codebuddy": [
            {**call, "arguments": json.dumps(ASKED)},
            {**call, "type": "function_call_result", "output": {"text": " · Which DB? → SQLite"}},
            {"name": "ExitPlanMode", "providerData": {"toolResult": {"rawResponse": {"plan": "Queue it"}}}},
        ],
        "copilot": [
            {"data": {"toolCallId": "1", "toolName": "ask_user", "arguments": {"question": "Which DB?"}}},
            {"data": {"toolCallId": "1", "result": {"content": "User selected: SQLite\n\nFrom a hook"}}},
            {"type": "user.message", "agentId": "2", "data": {"content": "A subagent's task"}},
        ],
    }[host]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        *((host, [ANSWERED, PLANNED]) for host in ("claude-code", "gemini", "qwen", "codebuddy")),
        ("codex", [ANSWERED, (AGENT, "Poll it"), (USER, "No"), PLANNED, (USER, "Implement the plan.")]),
        ("copilot", [ANSWERED]),
    ],
)
def test_answers_and_approved_plans_are_turns(scratch, host, expected):
    with say(host, scratch.root, "Store it").open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows_of(host, scratch.write("plan.md", "Queue it")))
    (source,) = transcripts.locate(Workspace(scratch.root))[1]
    turns = list(hosts.turns(source, Place()))
    assert [(turn.speaker, turn.text) for turn in turns] == [(USER, "Store it"), *expected]
    for position, turn in enumerate(turns):
        assert [each[:2] for each in hosts.turns(source, turn.place)] == [
            each[:2] for each in turns[position:]
        ]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_opencodes_database_may_be_elsewhere(scratch, home, monkeypatch, is_absolute):
    usual = say("opencode", scratch.root, "Store it")
    moved = usual.rename((home if is_absolute else usual.parent) / "moved.db")
    monkeypatch.setenv("OPENCODE_DB", str(moved) if is_absolute else moved.name)
    assert [source.path for source in transcripts.locate(Workspace(scratch.root))[1]] == [str(moved)]
