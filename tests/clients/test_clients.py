"""whyso in the real agent clients. `tests/clients/run` installs them and runs this."""

import os
import shutil
from pathlib import Path

import pytest
from drivers import CLIENTS, execute, program
from mock_model import Model

CHECKOUT = Path(__file__).parents[2]
SKILLS = ("daily-log", "log-decisions", "summary")
ESCALATION = "Delete the harbour readings from before 2019?"
QUESTION = "How long are tide tables cached?"
CHOICE = "Seventeen minutes"
REMINDER = "REMINDER"
DENIAL = "DENIAL"


def each(*names):
    cases = [pytest.param(name, marks=pytest.mark.clients(name=name)) for name in names]
    return pytest.mark.parametrize("client", cases, indirect=True)


@pytest.fixture
def client(request, repository, home, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    model = Model()
    yield CLIENTS[request.param](repository, home, model)
    model.close()


@pytest.fixture
def published(tmp_path):
    """The checkout as others get it, without what git ignores."""
    folder = tmp_path / "published"
    for name in (".claude-plugin", "skills", "src"):
        shutil.copytree(CHECKOUT / name, folder / name)
    return folder


def work_through_a_task(client, repository):
    """One session that records, is kept from rewriting, and is reminded; then a second that is told."""
    repository.run("record", ESCALATION, "--chosen", "Delete", "--irreversible", status=3)
    requests = client.session(
        "Add a cache for the tide tables",
        client.mcp("record", question=QUESTION, chosen=CHOICE, why="Tides move slowly", reversible=True),
        *client.edit("DECISIONS.md", f"**Chosen:** {CHOICE}", "**Chosen:** For ever"),
        client.write("cache.py", "MINUTES = 17\n"),
        "The cache is in.",
        # The reminder leads to a tool call but no judgment, which resets Gemini's own loop guard.
        client.shell("whyso list > listed.txt"),
        "I have nothing to add.",
    )
    assert requests[0].count(ESCALATION) == 1, "briefing seen"
    assert all(name in requests[0] for name in SKILLS)
    assert f"**Chosen:** {CHOICE}" in repository.read("DECISIONS.md"), "decision recorded"
    assert "For ever" not in repository.read("DECISIONS.md"), "rewrite denied"
    assert DENIAL not in requests[1] and DENIAL in requests[-4]
    assert repository.read("cache.py") == "MINUTES = 17\n"
    assert [request.count(REMINDER) for request in requests[-3:]] == [0, 1, 1], "reminded once"
    assert QUESTION in repository.read("listed.txt"), "the command works in the client's shell"
    (day,) = (repository.root / ".memory/clients").glob("*/tasks/*.md")
    assert day.parts[-3] == client.name
    summary = day.read_text(encoding="utf-8")
    assert summary.count("## 会话") == 1 and "Add a cache for the tide tables" in summary, "session written"

    (chat,) = client.session("Good morning", "Good morning to you.")
    assert CHOICE in chat, "the second session is told, and chat costs no extra turn"
    assert not (repository.root / ".whyso/state/hook-failures.log").exists()


@each(*CLIENTS)
def test_after_init(client, repository):
    repository.run("init", "--host", client.name)
    repository.commit()
    work_through_a_task(client, repository)
    assert repository.json("init", "--host", client.name)["changes"] == []


@each("claude-code", "codex")
def test_as_a_plugin(client, repository, published):
    client.install_plugin(published)
    work_through_a_task(client, repository)


@each(*CLIENTS)
def test_a_teammate_without_whyso_works_as_before(client, repository, monkeypatch):
    repository.run("init", "--host", client.name)
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "whyso").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    requests = client.session("Add a cache", client.write("cache.py", "MINUTES = 17\n"), "The cache is in.")
    assert len(requests) == 2 and "Decision memory" in requests[0]
    assert repository.read("cache.py") == "MINUTES = 17\n"
    assert not (repository.root / ".memory").exists()


@pytest.mark.clients(name="skills")
def test_the_skills_installer_finds_them_and_init_leaves_them(repository, published):
    command = [program("skills"), "add", published, "-y", "-a", "claude-code", "-a", "codex"]
    execute(command, repository.root, {"DISABLE_TELEMETRY": "1"})
    for folder in (".agents/skills", ".claude/skills"):
        assert tuple(sorted(os.listdir(repository.root / folder))) == SKILLS
    setup = repository.json("init", "--host", "claude-code", "--host", "codex")
    assert "SKILL.md" not in str(setup)
