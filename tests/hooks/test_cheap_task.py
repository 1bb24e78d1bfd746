"""What an ordinary task costs the agent, in calls and bytes."""

import json

from support.mcp_client import Client


def test_a_task_takes_four_calls_no_forced_turn_and_under_4kb(host, repository, project):
    for number in range(30):
        topic = f"station {number}"
        project.record(f"Which sensor does {topic} use?", chosen=f"Model {number}", context=topic, by="human")
    project.record(
        "How are times stored?", chosen="UTC, with the zone beside", why="Stations move", by="human"
    )
    facts = {"why": "It is what the spreadsheet users asked for", "reversible": True, "risks": ["none"]}
    said = [
        briefing := host.context("start"),
        host.context("prompt", prompt="Add a CSV export of the tide table"),
    ]
    with Client(repository.root) as client:

        def call(tool, **arguments):
            event = {"tool_name": f"mcp__whyso__{tool}", "tool_input": arguments}
            said.extend(
                [
                    host.context("before", **event),
                    client.call(tool, **arguments),
                    host.context("after", **event),
                ]
            )

        call("recall", query="how are times stored?")
        call("record", question="Which separator does the export use?", chosen="A comma", **facts)
        said.append(host.edit("export.py"))
        call("record", question="Does the file have a header row?", chosen="Yes", **facts)
        said.append(host.edit("test_export.py"))
        call(
            "note", topic="CSV export", conclusion="The tide table exports as CSV.", why="Users asked for it."
        )
        assert len(json.dumps(client.request("tools/list"))) < 5000
        assert (
            len(client.call("recall", query="which sensor vendor invoices by fax in winter").encode()) < 500
        )
    closing = said[-2]
    assert all(words in closing for words in ("Logged: ", "In progress: ", "Next: ", "A comma", "header row"))
    assert "Advice" not in closing
    assert host.stop() == ""
    assert len(briefing.encode()) < 2000
    assert len("".join(said).encode()) < 4000
