"""The skills are valid, their examples work with and without whyso, and the plugin matches `init`."""

import json
import re
import subprocess

import pytest
from support import paths

import whyso
from whyso.operations.journal.floor import FLOOR_RISKS
from whyso.operations.setup.init import init
from whyso.operations.setup.wiring import SKILLS
from whyso.operations.workspace import Workspace

CHECKOUT = paths.CHECKOUT


def skill(name):
    return (CHECKOUT / "skills" / name / "SKILL.md").read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", skill(name))


def manifest(path):
    return json.loads((CHECKOUT / path).read_text(encoding="utf-8"))


def test_init_installs_every_skill():
    assert sorted(path.name for path in (CHECKOUT / "skills").iterdir()) == sorted(SKILLS)


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_is_short_and_has_triggers_in_both_languages(name):
    _, front, body = skill(name).split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front.splitlines())
    description = fields["description"]
    assert fields["name"] == name and len(description) <= 1024
    assert "Use " in description and re.search("[\u4e00-\u9fff]{4}", description)
    assert ": " not in description and " #" not in description, "YAML would need quotes"
    assert len(body.encode()) < 4096


def test_the_annotate_skills_batch_and_line_work(repository):
    repository.write("docs/adr/0007-sessions.md", "# 7. Keep sessions in Postgres\n\n## Status\n\nAccepted\n")
    assert "Keep sessions in Postgres" in repository.run(*blocks("annotate", "sh")[0].split()[1:]).stdout
    repository.run("annotate", "--from", "-", stdin=blocks("annotate", "text")[0])
    assert repository.json("annotate")["remaining"] == 0


@pytest.mark.parametrize("name", sorted(set(SKILLS) - {"annotate"}))
def test_a_skills_commands_run(repository, name):
    (script,) = blocks(name, "sh")
    done = subprocess.run(["bash", "-ec", script], cwd=repository.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        len(
            repository.json("list", "--layer", "journal", "--layer", "daily", "--layer", "session")["entries"]
        )
        == 1
    )


@pytest.mark.parametrize(
    ("name", "path", "layer", "state"),
    [
        ("log-decisions", "DECISIONS.md", "journal", "assumed"),
        ("daily-log", "memory/daily_logs/2026-08-12.md", "daily", "applied"),
        ("summary", ".memory/clients/codex/tasks/20260812.md", "session", "active"),
    ],
)
def test_what_a_skill_writes_by_hand_is_read(scratch, name, path, layer, state):
    scratch.write(path, blocks(name, "markdown")[0])
    (entry,) = scratch.json("list", "--layer", layer)["entries"]
    assert (entry["state"], entry["date"]) == (state, "2026-08-12")


def test_the_skill_names_the_floor():
    assert "|".join(FLOOR_RISKS) in skill("log-decisions")


def test_the_plugin_has_the_hooks_and_server_that_init_writes(scratch):
    init(Workspace(scratch.root), ["claude-code"])
    plugin = manifest(".claude-plugin/plugin.json")
    assert manifest(plugin["hooks"]) == json.loads(scratch.read(".claude/settings.json"))
    server = manifest(plugin["mcpServers"])
    assert server["mcpServers"]["whyso"].pop("omit_tools_from") == ["deferred"]  # for Codex
    assert server == json.loads(scratch.read(".mcp.json"))
    assert plugin["version"] == whyso.__version__
