import json
import os
import re

import anyio
import mcp
import pytest
from support.hook_host import Host
from support.mcp_client import Client

from whyso.base.files import write_lock

CALL = {"question": "How long do we cache?", "chosen": "Five minutes", "why": "Read-only", "reversible": True}
CALL["risks"] = ["none"]
STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "codex-mcp-client", "version": "1"},
}


def id_in(text):
    return re.search(r": (\w{8}) at", text)[1]


@pytest.mark.parametrize("mode", ["legacy", "auto", "2026-07-28"])
def test_the_official_client_sees_eight_annotated_tools_and_can_record(scratch, project, mode):
    async def talk():
        server = mcp.StdioServerParameters(
            command="whyso", args=["mcp"], cwd=scratch.root, env=dict(os.environ)
        )
        async with mcp.Client(server, mode=mode) as client:
            return (await client.list_tools()).tools, await client.call_tool("record", CALL)

    tools, result = anyio.run(talk)
    assert len(tools) == 8
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {"recall", "show", "resume"}
    assert id_in(result.content[0].text) == project.list()[0].id


def test_an_agents_day_over_mcp(scratch, project):
    with Client(scratch.root, "codex-mcp-client") as client:
        assert len(json.dumps(client.request("tools/list"))) < 5000
        assumed = id_in(client.call("record", **CALL))
        escalation = client.call("record", question="Delete the archive?", risks="data-loss")
        assert escalation.startswith("escalate")
        client.call("answer", id=id_in(escalation), chosen="No", why="Audits")
        assert "assumed: not yet reviewed" in client.call("recall", query="cache")
        client.call("answer", id=assumed)
        assert "**Justification:** Read-only" in client.call("show", id=assumed)
        noted = id_in(client.call("note", topic="Cache", conclusion="The cache works"))
        client.call("save", summary="Add a cache", decisions=[assumed])
        client.call("save", followups=["Measure the hit rate"])
        assert "Measure the hit rate" in client.call("resume")
        assert client.call("wrap", logged=noted).startswith("Logged: ")
        assert client.call("save", close=True).startswith("Closed codex/")
    assert client.process.returncode == 0
    assert {entry.fields["Decided-by"] for entry in project.list(layers=["journal"], states=["applied"])} == {
        "human (relayed by agent)"
    }
    assert len(project.list(layers=["session"])) == 1


def test_the_handshake_works_after_a_hosts_probe(scratch):
    client = Client(scratch.root)
    assert client.request("server/discover", _meta=STATELESS)["supportedVersions"] == ["2026-07-28"]
    with client:
        assert "Nothing found" in client.call("recall", query="buoy")


def test_errors_say_how_to_mend_the_call_and_quote_no_secret(scratch):
    secret = "zx81" + "Qw7pLm42"
    with Client(scratch.root) as client:
        assert "`reversible`" in client.call(
            "record", fails=True, question="Which?", chosen="a", risks="none"
        )
        assert "`risks` (none|" in client.call("record", fails=True, **CALL | {"risks": None})
        assert "`why`" in client.call("record", fails=True, **CALL | {"why": ""})
        assert "`query`" in client.call("recall", fails=True)
        assert "Use: query" in client.call("recall", fails=True, q="x")
        assert secret not in client.call("record", fails=True, **CALL | {"reversible": f"密码：{secret}"})
        assert secret not in client.call("record", fails=True, **CALL | {"why": f"密码：{secret}"})


def test_a_save_goes_to_the_session_that_the_hooks_keep(scratch, project):
    Host(scratch).send("prompt", prompt="Add the export")
    with Client(scratch.root) as client:
        client.call("save", followups=["Add a test"])
    (session,) = project.list(layers=["session"])
    assert "Add a test" in session.text


def test_of_two_conversations_a_save_goes_to_the_one_that_makes_it(scratch, project):
    first, second = (Host(scratch, "gemini", session) for session in "12")
    first.send("prompt", prompt="First task")
    second.send("prompt", prompt="Second task")
    with Client(scratch.root, "gemini-cli-mcp-client") as client:
        first.send("before", tool_name="mcp_whyso_save", tool_input={})
        assert "#01" in client.call("save", summary="From the first")


def test_two_open_servers_see_what_the_cli_writes_and_reindexes(scratch):
    scratch.run("record", "Which buoy?", "--chosen", "Red", "--by", "human")
    with Client(scratch.root) as first, Client(scratch.root) as second:
        assert all("Red" in client.call("recall", query="buoy") for client in (first, second))
        scratch.run("record", "Which dredger?", "--chosen", "Small", "--by", "human")
        assert "Small" in scratch.run("recall", "dredger").stdout
        assert all("Small" in client.call("recall", query="dredger") for client in (first, second))


def test_a_client_with_no_handshake_is_served_and_known_by_name(scratch):
    client = Client(scratch.root)
    assert client.request("tools/list", _meta=STATELESS)["resultType"] == "complete"
    saved = client.request("tools/call", name="save", arguments={"summary": "Export"}, _meta=STATELESS)
    assert saved["content"][0]["text"].startswith("Saved codex/")
    client.start("tools/list", _meta=STATELESS | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"})
    assert client.receive()["error"]["data"]["supported"] == ["2026-07-28"]
    client.__exit__()


def test_a_held_lock_stops_no_ping_or_search_and_a_cancelled_record_writes_nothing(scratch, project):
    with Client(scratch.root) as client:
        with write_lock(str(scratch.root)):
            waiting = client.start("tools/call", name="record", arguments=CALL)
            assert client.request("ping") == {}
            assert "Nothing found" in client.call("recall", query="cache")
            client.send({"method": "notifications/cancelled", "params": {"requestId": waiting}})
            assert client.request("ping") == {}
        client.call("record", **CALL | {"question": "Which port?"})
    assert [entry.title for entry in project.list()] == ["Which port?"]


def test_calls_sent_at_one_go_are_answered_in_order_before_the_server_ends(scratch):
    calls = [("record", CALL), ("recall", {"query": "cache"})]
    requests = [
        {
            "jsonrpc": "2.0",
            "id": id,
            "method": "tools/call",
            "params": {"name": name, "arguments": given, "_meta": STATELESS},
        }
        for id, (name, given) in enumerate(calls)
    ]
    said = scratch.run("mcp", stdin="".join(json.dumps(each) + "\n" for each in requests)).stdout
    _, found = (json.loads(line)["result"]["content"][0]["text"] for line in said.splitlines())
    assert "Five minutes" in found


def test_a_call_is_written_in_the_worktree_that_its_agent_has_moved_to(repository, monkeypatch):
    moved = repository.at(repository.root.parent / "feature")
    repository.git("worktree", "add", "-q", moved.root)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")

    def path_of(client, question, **announced):
        call = CALL | {"question": question, "chosen": question[6:-1]}
        if announced:
            Host(announced.pop("at")).send(
                "before", tool_name="mcp__whyso__record", tool_input=call, **announced
            )
        client.call("record", **call)
        return [
            place.root
            for place in (repository, moved)
            if any(question in path.read_text() for path in place.root.glob("DECISIONS*.md"))
        ]

    with Client(repository.root) as client:
        assert path_of(client, "Which buoy?", at=moved, agent_id="helper") == [moved.root]
        assert path_of(client, "Which rope?") == [repository.root]
        Host(moved).send("prompt", prompt="Go on")
        assert path_of(client, "Which paint?") == [moved.root]
        assert path_of(client, "Which crane?", at=repository) == [repository.root]


def test_a_reply_to_record_lists_related_entries_and_cues_are_searched(scratch):
    with Client(scratch.root) as client:
        first = id_in(client.call("record", **CALL, cues=["stale numbers on the wallboard"]))
        assert first in client.call("recall", query="wallboard")
        assert first in client.call(
            "record", **CALL | {"question": "How long do we cache pages?", "chosen": "An hour"}
        )
