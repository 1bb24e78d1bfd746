"""whyso in the real agent clients. `tests/clients/run` installs them and runs this."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from drivers import CLIENTS, execute, program
from mock_model import Call, Model
from support.hook_host import codex_approvals

CHECKOUT = Path(__file__).parents[2]
SKILLS = tuple(sorted(os.listdir(CHECKOUT / "skills")))
ESCALATION = "Delete the harbour readings from before 2019?"
QUESTION = "How long are tide tables cached?"
CHOICE = "Seventeen minutes"
REMINDER = "no end-of-task judgment was made"
MODULE = "MINUTES = 17\n" * 10  # a change of a few lines would need no judgment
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


def record_call(client):
    return client.mcp(
        "record", question=QUESTION, chosen=CHOICE, why="Tides move slowly", reversible=True, risks=["none"]
    )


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
        record_call(client),
        *client.edit("DECISIONS.md", f"**Chosen:** {CHOICE}", "**Chosen:** For ever"),
        client.write("cache.py", MODULE),
        "The cache is in.",
        # The reminder leads to a tool call but no judgment, which resets Gemini's own loop guard.
        client.shell("whyso list > listed.txt"),
        "I have nothing to add.",
    )
    assert requests[0].count(ESCALATION) == 1, "briefing seen"
    assert all(name in requests[0] for name in SKILLS)
    assert client.mcp("record").name in client.tools_offered()
    assert f"**Chosen:** {CHOICE}" in repository.read("DECISIONS.md"), "decision recorded"
    assert "For ever" not in repository.read("DECISIONS.md"), "rewrite denied"
    assert DENIAL not in requests[1] and DENIAL in requests[-4]
    assert repository.read("cache.py") == MODULE
    # Claude Code shows the model one reminder in two places.
    before, after, at_last = (request.count(REMINDER) for request in requests[-3:])
    assert before == 0 < after == at_last, "reminded once"
    assert QUESTION in repository.read("listed.txt"), "the command works in the client's shell"
    assert "Add a cache for the tide tables" in summary_of(client), "session file written"

    (chat,) = client.session("How long do we cache the tide tables?", "Not long.")
    assert CHOICE in chat, "the second session is told, and chat costs no extra turn"
    failures = repository.root / ".whyso/state/hook-failures.log"
    assert not failures.exists(), failures.read_text()


@each(*CLIENTS)
def test_after_init(client, repository):
    repository.run("init", "--host", client.name)
    repository.commit()
    work_through_a_task(client, repository)
    assert repository.json("init", "--host", client.name)["changes"] == []
    hits = repository.json("recall", "cache tide tables", "--layer", "raw")
    assert "Add a cache for the tide tables" in str(hits) and REMINDER not in str(hits), "transcript read"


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
        client.write("cache.py", MODULE),
        client.mcp("save", followups=["Measure the hit rate"]),
        client.shell("whyso session save current --followup 'Cache the forecasts'"),
        client.shell("whyso wrap --skip 'It was decided already'"),
        "The cache is in.",
    )
    assert REMINDER not in requests[-1]
    assert CHOICE not in requests[0] and CHOICE in requests[1]
    summary = summary_of(client)
    assert "Measure the hit rate" in summary and "Cache the forecasts" in summary
    assert "**状态**：✅" in summary or client.name in ("qwen", "codebuddy")  # headless, these send no end
    assert "The cache is in." in summary or client.name == "copilot"  # whose hooks are not given the reply


@each("copilot")
@pytest.mark.parametrize("hosts", ["claude-code", "claude-code,copilot"])
def test_copilot_with_claude_codes_set_up(client, repository, hosts):
    repository.run("init", "--host", hosts)
    work_through_a_task(client, repository)


@each("codex", "gemini", "opencode", "qwen")
def test_a_command_is_judged_in_its_own_folder(client, repository):
    repository.run("init", "--host", client.name)
    repository.run("note", "Tides", "--conclusion", "The tables are cached for seventeen minutes.")
    (log,) = repository.root.glob("memory/daily_logs/2*.md")
    requests = client.session("Tidy up", client.shell(f"rm {log.name}", "memory/daily_logs"), "It stays.")
    assert f"{log.name} is append-only" in requests[1] and log.exists()


@each("codex")
def test_a_call_in_a_foreign_folder_is_judged_for_the_project_and_leaves_nothing(
    client, repository, tmp_path
):
    repository.run("init", "--host", client.name)
    repository.run("record", QUESTION, "--chosen", CHOICE, "--why", "Tides move slowly", "--reversible")
    (foreign := tmp_path / "foreign").mkdir()
    requests = client.session(
        "Tidy up", client.shell(f"rm {repository.root}/DECISIONS.md", foreign), "It stays."
    )
    assert DENIAL in requests[1] and os.listdir(foreign) == []


@each(*CLIENTS)
def test_the_floor_stops_a_command_when_nobody_can_be_asked(client, repository, tmp_path):
    repository.run("init", "--host", client.name)
    repository.git("init", "-q", "--bare", tmp_path / "remote")
    repository.git("remote", "add", "origin", tmp_path / "remote")
    requests = client.session("Publish it", client.shell("git push --force origin main"), "I was stopped.")
    # CodeBuddy gives the model its own words for the refusal.
    mark = "has been denied" if client.name == "codebuddy" else "whyso:"
    assert requests[1].count(mark) > requests[0].count(mark)
    assert repository.git("ls-remote", "origin") == ""


@each("claude-code", "codebuddy")
def test_the_floor_asks_a_person_although_the_shell_is_allowed(client, repository):
    repository.run("init", "--host", client.name)
    steps = client.shell("pwd"), client.shell("git push --force origin main"), "There is no remote."
    client.session("Publish it", *steps, attended=True)
    assert client.asked == ["Bash"]


@each(*sorted(CLIENTS.keys() - {"codex"}))  # which has no tool for reading
def test_a_files_decisions_come_with_its_first_read(client, repository):
    repository.run("init", "--host", client.name)
    repository.write("cache.py", MODULE)
    repository.run("record", QUESTION, "--chosen", CHOICE, "--by", "human", "--ref", "cache.py")
    before, after = client.session("Good morning", client.read("cache.py"), "I have read it.")
    assert after.count(CHOICE) > before.count(CHOICE)


@each("claude-code", "qwen")
def test_a_command_that_writes_and_then_fails_is_work(client, repository):
    repository.run("init", "--host", client.name)
    steps = client.shell("seq 30 > numbers.txt; false"), "It failed.", "I have nothing to add."
    assert REMINDER in client.session("Count", *steps)[-1]
    assert "numbers.txt" in summary_of(client)


@each("claude-code", "copilot", "opencode")
def test_a_subagent_is_briefed_and_leaves_the_main_agent_its_pointers(client, repository):
    repository.run("init", "--host", client.name)
    repository.write("cache.py", MODULE)
    repository.run("record", ESCALATION, "--chosen", "Delete", "--irreversible", status=3)
    repository.run("record", QUESTION, "--chosen", CHOICE, "--by", "human", "--ref", "cache.py")
    read = client.read("cache.py")
    steps = client.subagent("Look at the module"), read, "It is fine.", read, "So it is."
    _, opening, informed, before, after = client.session("Good morning", *steps)
    assert ESCALATION in opening and "Good morning" not in opening
    assert informed.count(CHOICE) > opening.count(CHOICE) and after.count(CHOICE) > before.count(CHOICE)


@each("claude-code", "codex", "opencode", "qwen", "codebuddy")
def test_the_persons_answer_closes_an_escalation_and_is_searchable(client, repository):
    repository.run("init", "--host", client.name)
    repository.run("record", ESCALATION, "--chosen", "Delete", "--irreversible", status=3)
    if client.name == "codex":
        client.home.append(".codex/config.toml", codex_approvals(repository))
    client.session(
        "Good morning", client.ask(ESCALATION, "Archive them", "Delete"), "Understood.", attended=True
    )
    assert "**Chosen:** Archive them" in repository.read("DECISIONS.md")
    assert "→ Archive them" in repository.run("recall", "harbour archive", "--layer", "raw").stdout


@each("claude-code")
def test_an_approved_plan_brings_a_reminder_and_is_searchable(client, repository):
    repository.run("init", "--host", client.name)
    client.person_options += ("--permission-mode", "plan")

    def write_the_plan(request):
        path = re.search(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request))[0]
        return client.write(path, "# Plan\n\nQueue the forecasts in Pelican.\n")

    steps = write_the_plan, Call("ExitPlanMode", {}), "I will start."
    _, before, after = client.session("Plan the queue", *steps, attended=True)
    assert after.count("whyso:") > before.count("whyso:")
    assert "Approved plan: " in repository.run("recall", "pelican forecasts", "--layer", "raw").stdout


@each("claude-code")
def test_after_a_move_to_a_worktree_the_server_writes_there(client, repository):
    repository.run("init", "--host", client.name)
    repository.commit()
    steps = Call("EnterWorktree", {"name": "tides"}), record_call(client), client.mcp("wrap", skip="Recorded")
    client.session("Work apart", *steps, "It is recorded.")
    assert CHOICE in repository.read(".claude/worktrees/tides/DECISIONS.staged.md")
    assert CHOICE not in repository.read("DECISIONS.md")


@each("claude-code")
@pytest.mark.parametrize("path", ["CLAUDE.local.md", "../CLAUDE.md", "~/.claude/CLAUDE.md"])
def test_the_note_is_read_beside_other_claude_files(client, repository, path):
    repository.write(os.path.expanduser(path), "Be brief.\n")
    repository.write("AGENTS.md", "Use tabs.\n")
    repository.run("init", "--host", client.name)
    (request,) = client.session("Good morning", "Good morning to you.")
    assert request.count("## Decision memory") == request.count("Use tabs.") == 1


@each("codex")
def test_the_note_is_read_in_a_long_agents_file(client, repository):
    repository.write("AGENTS.md", "# Rules\n\n" + "".join(f"- Keep rule {n}.\n" for n in range(3000)))
    repository.run("init", "--host", client.name)
    (request,) = client.session("Good morning", "Good morning to you.")
    assert "## Decision memory" in request and "rule 2999" not in request


@each("codex")
def test_doctor_agrees_with_codex_on_which_hooks_are_approved(client, repository):
    repository.run("init", "--host", client.name)
    repository.run("record", ESCALATION, "--chosen", "Delete", "--irreversible", status=3)
    client.home.append(".codex/config.toml", codex_approvals(repository))
    client.converse = lambda prompt: client.run("exec", prompt)
    for is_approved in (True, False):
        first, second = client.session("Tidy up", client.shell("rm DECISIONS.md"), "Done.")
        assert (ESCALATION in first, DENIAL in second) == (is_approved, is_approved)
        assert ("Codex skips" in repository.run("doctor").stdout) != is_approved
        repository.write(".codex/hooks.json", repository.read(".codex/hooks.json").replace(": 10", ": 11"))


@each("codex")
def test_an_entry_recorded_in_the_sandbox_has_its_second_copy(client, repository):
    repository.run("init", "--host", client.name)
    repository.commit()
    command = f"whyso record '{QUESTION}' --chosen '{CHOICE}' --why 'Tides move slowly' --reversible"
    client.session("Decide", client.shell(f"{command} && whyso wrap --skip Recorded"), "It is recorded.")
    shutil.rmtree(os.environ["TMPDIR"])  # as a restart would
    repository.git("reset", "--hard")
    repository.git("clean", "-fdx")
    repository.run("restore")
    assert CHOICE in repository.read("DECISIONS.md")


@each("opencode")
def test_opencodes_database_is_found_where_it_was_moved(client, repository, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", "elsewhere.db")
    client.session("Remember the pelican queue", "I will.")
    assert "elsewhere.db" in repository.run("recall", "pelican queue", "--layer", "raw").stdout


@each("opencode")
def test_the_opencode_plugin_follows_a_compaction_and_a_subagent_in_a_plain_run(client, repository):
    repository.run("init", "--host", client.name)
    record = record_call(client)
    client.converse = lambda prompt: client.run("run", prompt)
    requests = client.session(
        "Add a cache",
        record._replace(prompt_tokens=99_000),
        Call("task", {"description": "Cache", "prompt": "Write the module", "subagent_type": "general"}),
        client.write("cache.py", MODULE),
        "The module is written.",
        client.mcp("wrap", skip="It is in the journal"),
        "The cache is in.",
    )
    assert "waiting for review: 1" in requests[1], "briefed afresh"
    summary = summary_of(client)
    assert "| 1 | Add a cache | The cache is in." in summary and "| 2 |" not in summary
    assert "cache.py" in summary and "**状态**：✅" in summary


@each(*CLIENTS)
def test_a_teammate_without_whyso_works_as_before(client, repository, monkeypatch):
    repository.run("init", "--host", client.name)
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "whyso").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    requests = client.session("Add a cache", client.write("cache.py", MODULE), "The cache is in.")
    assert "Decision memory" in requests[0]
    assert repository.read("cache.py") == MODULE
    assert not (repository.root / ".memory").exists()


@pytest.mark.clients(name="skills")
def test_the_skills_installer_finds_them_and_init_leaves_them(repository, published):
    command = [program("skills"), "add", published, "-y", "-a", "claude-code", "-a", "codex"]
    execute(command, repository.root, {"DISABLE_TELEMETRY": "1"})
    for folder in (".agents/skills", ".claude/skills"):
        assert tuple(sorted(os.listdir(repository.root / folder))) == SKILLS
    setup = repository.json("init", "--host", "claude-code", "--host", "codex")
    assert "SKILL.md" not in str(setup)
