"""A host is one file and one line of registration."""

import io
import json
import subprocess
import sys

import pytest

from whyso import hosts
from whyso.interfaces.hooks.entry import answer

TOY = """
import os

from whyso.hosts.common import jsonl, protocols
from whyso.hosts.common.host import Host, Wiring
from whyso.hosts.common.transcript import ROLES, Turn, file_source


def sources(scope):
    for path in scope.started_here(os.path.expanduser("~/.toy"), ["cwd"], depth=0):
        yield from file_source("toy", path, os.path.basename(path))


def turns(source, start):
    for place, row in jsonl.rows(source.path, start, [b"role"]):
        yield Turn(ROLES[row["role"]], row["text"], "", place)


HOST = Host(
    "toy",
    Wiring(
        "Toy",
        signs=(".toy",),
        hooks_file=".toy/settings.json",
        hooks={"Hello": {"command": "whyso hook toy"}},
        server_files=(".toy/settings.json",),
    ),
    {"hello": "start"},
    protocols.plugin_reply,
    injected_tags="toy_context",
    sources=sources,
    turns=turns,
)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "toy_host.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(hosts.MODULES, "toy", "toy_host")


def test_a_new_host_is_found_set_up_and_removed(toy, scratch, project):
    (scratch.root / ".toy").mkdir()
    assert "toy" in project.init().hosts
    assert json.loads(scratch.read(".toy/settings.json")) == {
        "hooks": {"Hello": [{"command": "whyso hook toy"}]},
        "mcpServers": {"whyso": {"command": "whyso", "args": ["mcp"]}},
    }
    project.init(["toy"], remove=True)
    assert not (scratch.root / ".toy/settings.json").exists()


def test_a_new_hosts_hook_is_answered(toy, scratch, project, monkeypatch, capsys):
    waiting = project.record("Drop the table?", chosen="Drop it", why="Unused", reversible=False).entry
    event = json.dumps({"event": "Hello", "session_id": "1", "cwd": str(scratch.root)})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(event.encode())))
    answer("", ["toy"])
    assert waiting.id in json.loads(capsys.readouterr().out)["context"]


def test_a_new_hosts_transcripts_are_searched(toy, scratch, project, home):
    text = "Use the pelican queue <toy_context>injected</toy_context>"
    (home / ".toy").mkdir()
    (home / ".toy/1.jsonl").write_text(json.dumps({"role": "user", "text": text, "cwd": str(scratch.root)}))
    (hit,) = project.recall("pelican queue", layers=["raw"])
    assert (hit.fields["Host"], hit.text) == ("toy", "User: Use the pelican queue")


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_a_hook_loads_only_the_named_host(name, home):
    event = json.dumps(
        {"hook_event_name": "Other", "transcript_path": str(home / ".claude/projects/a/1.jsonl")}
    )
    code = f"import sys, whyso.interfaces.hooks.entry as e; e.answer('', [{name!r}]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=event, capture_output=True, text=True)
    assert set(done.stdout.split()) & set(hosts.MODULES.values()) == {hosts.MODULES[name]}
