import json
import os
import re

import anyio
import mcp
import pytest
from support.hook_host import Host
from support.mcp_client import Client

CALL = {"question": "How long do we cache?", "chosen": "Five minutes", "why": "Read-only", "reversible": True}


def id_in(text):
    return re.search(r": (\w{8}) at", text)[1]


def test_the_official_client_sees_eight_annotated_tools_and_can_record(scratch, project):
    async def talk():
        server = mcp.StdioServerParameters(
            command="whyso", args=["mcp"], cwd=scratch.root, env=dict(os.environ)
        )
        async with mcp.Client(server) as client:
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
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with pytest.raises(KeyError, match="result"):
        client.request("server/discover", _meta=envelope)
    with client:
        assert "Nothing found" in client.call("recall", query="buoy")


def test_errors_say_how_to_mend_the_call_and_quote_no_secret(scratch):
    secret = "zx81" + "Qw7pLm42"
    with Client(scratch.root) as client:
        assert "`reversible`" in client.call("record", fails=True, question="Which?", chosen="a")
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
