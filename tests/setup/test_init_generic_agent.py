"""The GenericAgent plugin, driven by a stand-in for the few lines of that host which call plugins."""

import atexit
import runpy
import sys
from types import SimpleNamespace

import pytest

from whyso.operations.setup.init import init
from whyso.operations.workspace import Workspace


def outcome(data, next_prompt=None):
    return SimpleNamespace(data=data, next_prompt=next_prompt, should_exit=False)


class Agent:
    def __init__(self, root, hooks):
        self.root, self.hooks, self.tools = root, hooks, []

    def task(self, prompt):
        self.handler = SimpleNamespace(parent=self, cwd=str(self.root / "temp"), _done_hooks=[])
        self.handler.do_file_write = lambda arguments, response: outcome("written", "\n")
        self.handler.do_no_tool = lambda arguments, response: outcome(response)
        messages = [{"content": "System"}, {"content": prompt}]
        scope = {"handler": self.handler, "messages": messages, "tools_schema": self.tools}
        self.hooks["agent_before"]({**scope, "user_input": prompt})
        return [message["content"] for message in messages]

    def call(self, name, reply="", **arguments):
        response = SimpleNamespace(content=reply)
        scope = {"self": self.handler, "tool_name": name, "method_name": f"do_{name}"}
        scope |= {"args": arguments, "response": response}
        self.hooks["tool_before"](scope)
        result = getattr(self.handler, f"do_{name}")(arguments, response)
        self.hooks["tool_after"]({**scope, "ret": result})
        return result


@pytest.fixture
def agent(scratch, monkeypatch):
    for path in ("agentmain.py", "memory/global_mem.txt", "temp/.keep"):
        scratch.write(path, "")
    init(Workspace(scratch.root))
    hooks = {}
    registry = SimpleNamespace(register=lambda event: lambda function: hooks.setdefault(event, function))
    monkeypatch.setitem(sys.modules, "plugins.hooks", registry)
    monkeypatch.setitem(sys.modules, "agent_loop", SimpleNamespace(StepOutcome=outcome))
    monkeypatch.setattr(
        atexit, "register", lambda function, event: hooks.update(exit=lambda: function(event))
    )
    runpy.run_path(str(scratch.root / "plugins/whyso.py"))
    return Agent(scratch.root, hooks)


def test_a_task_is_briefed_guarded_reminded_and_summarised(agent, scratch):
    scratch.run(
        "record", "Where is it kept?", "--chosen", "In memory", "--by", "human", "--ref", "temp/cache.py"
    )
    system, _ = agent.task("Add a cache for the tide tables")
    assert system.startswith("System") and "whyso recall" in system
    facts = ["--chosen", "17 minutes", "--why", "Tides move slowly", "--reversible", "--ref", "temp/cache.py"]
    assert agent.call("whyso", arguments=["record", "How long is it cached?", *facts]).data["exit_code"] == 0

    denied = agent.call("file_write", "<file_content>Nothing</file_content>", path="../DECISIONS.md")
    assert "append-only" in denied.data["msg"]
    written = agent.call("file_write", path="cache.py", content="MINUTES = 17")
    assert written.data == "written" and "In memory" in written.next_prompt

    for _ in range(2):
        agent.call("no_tool", "<summary>Done</summary>The cache is in.")
    assert len(agent.handler._done_hooks) == 1 and "wrap" in agent.handler._done_hooks[0]

    assert "whyso recall" in agent.task("Thanks")[0] and len(agent.tools) == 1
    agent.hooks["exit"]()
    (session,) = scratch.json("list", "--layer", "session")["entries"]
    assert session["state"] == "completed" and "`temp/cache.py`" in scratch.read(session["path"])
