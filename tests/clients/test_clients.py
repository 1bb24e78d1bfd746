"""whyso in the real agent clients. `tests/clients/run` installs them and runs this."""

import os
import shutil
from pathlib import Path

import pytest
from drivers import CLIENTS, execute, program
from mock_model import Call, Model

CHECKOUT = Path(__file__).parents[2]
SKILLS = ("daily-log", "log-decisions", "summary")
ESCALATION = "Delete the harbour readings from before 2019?"
QUESTION = "How long are tide tables cached?"
CHOICE = "Seventeen minutes"
REMINDER = "no end-of-task judgment was made"
MENTION = "these decisions name the file"
DENIAL = "whyso: DECISIONS.md is append-only"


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


def summary_of(client):
    """The text of the project's only session, which is this client's."""
    (day,) = (client.root / ".memory/clients").glob("*/tasks/*.md")
    summary = day.read_text(encoding="utf-8")
    assert day.parts[-3] == client.name and summary.count("## 会话") == 1, summary
    return summary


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
    # Claude Code shows the model one reminder in two places.
    before, after, at_last = (request.count(REMINDER) for request in requests[-3:])
    assert before == 0 < after == at_last, "reminded once"
    assert QUESTION in repository.read("listed.txt"), "the command works in the client's shell"
    assert "Add a cache for the tide tables" in summary_of(client), "session file written"

    (chat,) = client.session("Good morning", "Good morning to you.")
    assert CHOICE in chat, "the second session is told, and chat costs no extra turn"
    failures = repository.root / ".whyso/state/hook-failures.log"
    assert not failures.exists(), failures.read_text()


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


@each("claude-code", "codex")
def test_with_both_the_plugin_and_init(client, repository, published):
    repository.run("init", "--host", client.name)
    client.install_plugin(published)
    client.tool_prefix = "mcp__whyso"
    work_through_a_task(client, repository)


@each(*CLIENTS)
def test_an_agent_that_saves_and_wraps_keeps_one_summary_and_is_not_reminded(client, repository):
    repository.run("init", "--host", client.name)
    facts = ("--chosen", CHOICE, "--why", "Tides move slowly", "--reversible")
    repository.run("record", QUESTION, *facts, "--ref", "cache.py")
    requests = client.session(
        "Carry on",
        client.write("cache.py", "MINUTES = 17\n"),
        client.mcp("save", followups=["Measure the hit rate"]),
        client.shell("whyso session save current --followup 'Cache the forecasts'"),
        client.shell("whyso wrap --skip 'It was decided already'"),
        "The cache is in.",
    )
    assert REMINDER not in requests[-1]
    assert MENTION not in requests[0] and MENTION in requests[1]
    summary = summary_of(client)
    assert "Measure the hit rate" in summary and "Cache the forecasts" in summary
    assert "The cache is in." in summary and "**状态**：✅" in summary


@each("opencode")
def test_the_opencode_plugin_follows_a_compaction_and_a_subagent_in_a_plain_run(client, repository):
    repository.run("init", "--host", client.name)
    record = client.mcp("record", question=QUESTION, chosen=CHOICE, why="Tides move slowly", reversible=True)
    client.converse = lambda prompt: client.run("run", prompt)
    requests = client.session(
        "Add a cache",
        record._replace(prompt_tokens=99_000),
        Call("task", {"description": "Cache", "prompt": "Write the module", "subagent_type": "general"}),
        client.write("cache.py", "MINUTES = 17\n"),
        "The module is written.",
        client.mcp("wrap", skip="It is in the journal"),
        "The cache is in.",
    )
    assert f"{QUESTION} → {CHOICE}" in requests[1], "briefed afresh"
    summary = summary_of(client)
    assert "| 1 | Add a cache | The cache is in." in summary and "| 2 |" not in summary
    assert "cache.py" in summary and "**状态**：✅" in summary


@each(*CLIENTS)
def test_a_teammate_without_whyso_works_as_before(client, repository, monkeypatch):
    repository.run("init", "--host", client.name)
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "whyso").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    requests = client.session("Add a cache", client.write("cache.py", "MINUTES = 17\n"), "The cache is in.")
    assert "Decision memory" in requests[0]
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
