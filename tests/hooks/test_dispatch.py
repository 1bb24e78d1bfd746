import json
import subprocess
import sys

import pytest
from support.hook_host import PRICING


@pytest.mark.parametrize("behaviour", ["briefing", "prompt", "session", "protect", "mention", "stop"])
def test_a_setting_turns_each_behaviour_off(host, repository, project, behaviour):
    project.record("What is our pricing model?", **PRICING | {"refs": []})
    project.record("Which font?", chosen="Serif", by="human", refs=["style.css"])
    repository.write(".whyso/config.toml", f"[hooks]\n{behaviour} = false\n")
    seen = {
        "briefing": host.context("start"),
        "prompt": host.context("prompt", prompt="what did we decide about pricing?"),
        "protect": host.denial(**host.tool_call("DECISIONS.md", "flat", "round")),
        "mention": host.edit("style.css"),
        "stop": host.stop(),
        "session": project.list(layers=["session"]),
    }
    assert [name for name, effect in seen.items() if not effect] == [behaviour]


def test_an_unwritable_store_briefs_but_never_blocks(host, repository, project):
    decision = project.record("What is our pricing model?", **PRICING | {"reversible": False}).entry
    subprocess.run(
        [sys.executable, "-c", "import shutil; shutil.rmtree('.whyso')"], cwd=repository.root, check=True
    )
    repository.write(".whyso", "a file, so that nothing can be made below it")
    events = [
        host.payload("start"),
        host.payload("before", **host.tool_call("DECISIONS.md", "flat", "x")),
        host.payload("stop"),
    ]
    briefing, *others = (
        repository.run("hook", "claude-code", stdin=json.dumps(event)).stdout for event in events
    )
    assert decision.id in briefing
    assert others == ["", ""]


def test_an_ordinary_command_or_read_opens_no_index(host, repository, project):
    project.record("May I run `python wipe.py`?", **PRICING | {"reversible": False})
    host.send("start")
    for name, given in [("Bash", {"command": "python build.py"}), ("Read", {"file_path": "src/other.py"})]:
        host.send("before", tool_name=name, tool_input=given)
        event = json.dumps(host.payload("before", tool_name=name, tool_input=given))
        command = [sys.executable, "-X", "importtime", "-m", "whyso", "hook", "claude-code"]
        imported = subprocess.run(command, input=event, capture_output=True, text=True).stderr
        assert "watch_list" in imported
        assert "sqlite3" not in imported
