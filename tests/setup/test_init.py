"""`init` sets up a project's hosts, keeps what is the user's, and can be undone."""

import json
import os
import shutil
import sys
import tomllib

import pytest

from whyso import RefusedError, UsageError, hosts
from whyso.formats import daily
from whyso.operations.setup import jsonc, wiring
from whyso.operations.setup.init import init
from whyso.operations.setup.plan import Plan
from whyso.operations.workspace import Workspace

CODING_HOSTS = ["claude-code", "codex", "cursor", "gemini", "opencode", "qwen", "codebuddy", "copilot"]
RECORDS = {"DECISIONS.md", "memory", "memory/daily_logs", "memory/daily_logs/README.md"}
USERS_FILES = {
    ".claude/settings.json": (
        '{\n\t"permissions": {"allow": ["Bash(ls:*)"]},\n\t"hooks": {\n\t\t"Stop": [\n'
        '\t\t\t{"hooks": [{"type": "command", "command": "make 检查"}]}\n\t\t],'
        '\n\t\t"PreToolUse": [ ]\n\t}\n}'
    ),
    ".mcp.json": '{"mcpServers":{"db":{"command":"db","env":{"URL":"http://localhost/*x*/"}}}}',
    ".codex/config.toml": '# ours\n[mcp_servers.db]\ncommand = "db" # x\n\n# Profiles\n[profiles.a]\nx = 1',
    ".codex/hooks.json": "{\n}\n",
    ".cursor/hooks.json": '{\n  "version": 1\n}\n',
    ".cursor/mcp.json": "",
    ".gemini/settings.json": '\ufeff{\r\n  // Dark, please\r\n  "ui": {"theme": "x"} // or not\r\n}\r\n',
    "opencode.jsonc": '/* T */\n{\n    "mcp": {\n        // none yet\n    },\n    "share": "disabled",\n}\n',
    "AGENTS.md": "# Rules\r\n\r\nBe brief.",
    "CLAUDE.md": "# Rules\n\n\n",
    "GEMINI.md": "",
    ".gitattributes": "*.png binary\n",
    "docs/PULL_REQUEST_TEMPLATE.md": "- [ ] Tested\n",
    ".whyso/config.toml": '# Ours\ndefault_branch = "main"\n\n[hooks]\nstop = false\n',
}


@pytest.fixture(autouse=True)
def no_host_on_the_path(home, tmp_path, monkeypatch):
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), str(folder)]))


def set_up(scratch, *names, **flags):
    return init(Workspace(scratch.root), names, **flags)


def snapshot(scratch):
    found = {path.relative_to(scratch.root).as_posix(): path for path in scratch.root.rglob("*")}
    return {
        name: path.read_bytes() if path.is_file() else None
        for name, path in found.items()
        if name == ".git/config" or not f"{name}/".startswith((".git/", ".whyso/cache/", ".whyso/state/"))
        if name != ".whyso"
    }


def without_records(files):
    return {name: content for name, content in files.items() if name not in RECORDS}


def messages(setup):
    return "\n".join(note.message for note in setup.notes)


def test_it_says_what_changed_and_what_the_host_will_ask(repository, home):
    before = set(home.rglob("*"))
    said = repository.run("init", "--host", "Codex").stdout
    for expected in ("DECISIONS.md", ".codex/hooks.json", ".codex/config.toml", "AGENTS.md", "/hooks"):
        assert expected in said
    assert repository.read("DECISIONS.md") == "<!-- AI-maintained, append-only -->\n"
    assert repository.read("memory/daily_logs/README.md") == daily.RULES_PAGE
    assert not (repository.root / ".whyso/config.toml").exists()
    assert set(home.rglob("*")) == before
    assert "Nothing changed" in repository.run("init").stdout
    assert repository.json("init")["changes"] == []


@pytest.mark.parametrize(
    ("host", "path", "events", "more"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop",
            ["PostToolUseFailure", "SubagentStart"],
        ),
        (
            "codex",
            ".codex/hooks.json",
            "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop",
            ["SubagentStart"],
        ),
        ("gemini", ".gemini/settings.json", "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent", []),
    ],
)
def test_each_event_is_registered_once(scratch, host, path, events, more):
    set_up(scratch, host)
    set_up(scratch, host)
    hooks = json.loads(scratch.read(path))["hooks"]
    assert list(hooks) == [*events.split(), "SessionEnd", *more]
    assert {len(groups) for groups in hooks.values()} == {1}


def test_the_index_is_ready_for_the_first_hook(scratch):
    scratch.run("record", "Which port?", "--chosen", "8080", "--why", "It is free", "--reversible")
    set_up(scratch, "codex")
    workspace = Workspace(scratch.root)
    workspace.index.most_bytes = 0
    with workspace.index.open():
        assert workspace.index.full_text()


@pytest.mark.parametrize("files", [{}, USERS_FILES], ids=["empty", "lived-in"])
def test_a_second_run_changes_nothing_and_remove_restores_every_byte(repository, files):
    for path, text in files.items():
        repository.write(path, text)
    (repository.root / ".opencode").mkdir()
    before = snapshot(repository)
    set_up(repository, *CODING_HOSTS, team=True)
    after = snapshot(repository)
    assert set_up(repository, *CODING_HOSTS, team=True).changes == set_up(repository).changes == []
    assert snapshot(repository) == after
    set_up(repository, remove=True)
    assert without_records(snapshot(repository)) == before
    assert set_up(repository, remove=True).changes == []


def test_the_users_settings_comments_and_line_endings_stay(scratch):
    for path, text in USERS_FILES.items():
        scratch.write(path, text)
    set_up(scratch, *CODING_HOSTS)
    for path, text in USERS_FILES.items():
        rest = iter(scratch.read(path))
        assert all(character in rest for character in text), path
    stop = json.loads(scratch.read(".claude/settings.json"))["hooks"]["Stop"]
    assert [group["hooks"][0]["command"] for group in stop] == [
        "make 检查",
        "whyso hook claude-code ; exit 0",
    ]
    assert set(tomllib.loads(scratch.read(".codex/config.toml"))["mcp_servers"]) == {"db", "whyso"}
    assert "# Profiles\n[profiles.a]" in scratch.read(".codex/config.toml")
    assert jsonc.loads(scratch.read("opencode.jsonc"))["mcp"]["whyso"]["command"] == ["whyso", "mcp"]
    for path in (".gemini/settings.json", "AGENTS.md"):
        assert scratch.read(path).count("\n") == scratch.read(path).count("\r\n")


def test_remove_keeps_records_and_what_the_user_added_since(scratch):
    set_up(scratch, "claude-code", "codex")
    scratch.run("record", "Which port?", "--chosen", "8080", "--why", "It is free", "--reversible")
    settings = json.loads(scratch.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "make"})
    scratch.write(".claude/settings.json", json.dumps(settings, indent=4))
    scratch.append("AGENTS.md", "\nUse tabs.\n")
    scratch.append(".codex/config.toml", "tool_timeout_sec = 5\n\n[tui]\nx = 1\n")
    scratch.append(".claude/skills/summary/SKILL.md", "Mine.\n")
    removed = set_up(scratch, remove=True)
    assert json.loads(scratch.read(".claude/settings.json")) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}
    }
    assert scratch.read("AGENTS.md").strip() == "Use tabs."
    assert tomllib.loads(scratch.read(".codex/config.toml")) == {"tui": {"x": 1}}
    assert scratch.read(".claude/skills/summary/SKILL.md").endswith("Mine.\n")
    assert "summary/SKILL.md" in messages(removed)
    assert "Which port?" in scratch.read("DECISIONS.md")


def test_removing_one_host_keeps_what_the_others_read(repository):
    set_up(repository, "codex")
    only_codex = snapshot(repository)
    set_up(repository, *CODING_HOSTS, team=True)
    assert set_up(repository, *set(CODING_HOSTS) - {"codex"}, remove=True).hosts
    assert Workspace(repository.root).settings.team
    set_up(repository, team=True, remove=True)
    assert snapshot(repository) == only_codex


def test_a_teammate_needs_only_the_driver_and_can_remove_it_all(repository, tmp_path):
    set_up(repository, *CODING_HOSTS, team=True)
    repository.commit()
    for path in repository.git("ls-files").split("\n"):
        assert sys.prefix not in repository.read(path) and str(tmp_path) not in repository.read(path)
    repository.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = repository.at(tmp_path / "clone")
    assert [change.path for change in set_up(clone, team=True).changes] == [".git/config"]
    set_up(clone, remove=True)
    assert list(without_records(snapshot(clone))) == [".git/config"]


def test_hosts_are_found_in_the_project_and_on_the_machine(scratch, home):
    scratch.write("GEMINI.md", "Hello\n")
    (home / ".codex").mkdir()
    assert set_up(scratch).hosts == ["codex", "gemini"]
    (home / ".cursor").mkdir()
    again = set_up(scratch)
    assert again.changes == [] and "whyso init --host cursor" in messages(again)


def test_with_no_host_any_agent_gets_the_skills_and_the_note(scratch):
    done = set_up(scratch)
    assert done.hosts == [] and "--host" in messages(done)
    assert "log-decisions" in scratch.read("AGENTS.md")
    assert "name: summary" in scratch.read(".agents/skills/summary/SKILL.md")
    set_up(scratch, remove=True)
    assert without_records(snapshot(scratch)) == {}


def test_the_plugins_own_settings_are_not_a_set_up(scratch):
    scratch.write(".claude/settings.json", '{"enabledPlugins": {"whyso@whyso": true}}')
    assert set_up(scratch, remove=True).hosts == []


@pytest.mark.parametrize(
    ("host", "files", "expected"),
    [
        ("claude-code", {"AGENTS.md": "A\n"}, "AGENTS.md"),
        ("claude-code", {"AGENTS.md": "A\n", "CLAUDE.md": "C\n"}, "CLAUDE.md"),
        ("claude-code", {"AGENTS.md": "A\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ("opencode", {"CLAUDE.md": "C\n"}, "CLAUDE.md"),
        ("codex", {"AGENTS.md": "A\n", "AGENTS.override.md": "O\n"}, "AGENTS.override.md"),
        ("gemini", {"AGENTS.md": "A\n"}, "GEMINI.md"),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}, "AGENTS.md"),
    ],
)
def test_the_note_goes_where_the_host_reads_and_hides_no_file(scratch, host, files, expected):
    for path, text in files.items():
        scratch.write(path, text)
    changed = {change.path for change in set_up(scratch, host).changes}
    assert changed & {path for each in hosts.every() for path in each.wiring.instruction_files} == {expected}


def test_links_between_the_hosts_files_stay_links(scratch):
    scratch.write("AGENTS.md", "A\n")
    (scratch.root / "CLAUDE.md").symlink_to("AGENTS.md")
    scratch.write(".agents/skills/mine/SKILL.md", "Mine\n")
    (scratch.root / ".claude").mkdir()
    (scratch.root / ".claude/skills").symlink_to("../.agents/skills")
    before = snapshot(scratch)
    set_up(scratch, "claude-code", "codex")
    assert (scratch.root / "CLAUDE.md").is_symlink()
    assert scratch.read("AGENTS.md").count("whyso:begin") == 1
    set_up(scratch, "claude-code", remove=True)
    assert set_up(scratch, "codex").changes == []
    set_up(scratch, remove=True)
    assert without_records(snapshot(scratch)) == before


def test_the_users_own_skill_server_and_hook_are_left_alone(scratch):
    own = {
        ".claude/skills/summary/SKILL.md": "---\nname: summary\n---\nSummarise a paper.\n",
        ".mcp.json": '{"mcpServers": {"whyso": {"command": "uv", "args": ["run", "whyso", "mcp"]}}}',
        ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "/opt/whyso hook codex"}]}]}}',
    }
    for path, text in own.items():
        scratch.write(path, text)
    assert "Kept your own .claude/skills/summary/SKILL.md" in messages(set_up(scratch, "claude-code"))
    assert len(json.loads(scratch.read(".claude/settings.json"))["hooks"]["Stop"]) == 1
    set_up(scratch, remove=True)
    assert {path: scratch.read(path) for path in own} == own


def test_an_upgrade_shows_what_changed_in_the_rules(scratch, monkeypatch):
    with monkeypatch.context() as older:
        asset = wiring.asset
        older.setattr(wiring, "asset", lambda name: asset(name).replace("Never ask", "Always ask"))
        older.setattr(daily, "RULES_PAGE", daily.RULES_PAGE + "An old rule.\n")
        set_up(scratch, "codex")
    scratch.append(".agents/skills/summary/SKILL.md", "Mine.\n")
    said = scratch.run("init").stdout
    assert "-- Log when you make the call, in the user's language. Always ask" in said
    assert "+- Log when you make the call, in the user's language. Never ask" in said
    assert "-An old rule." in said
    assert "Kept your own .agents/skills/summary/SKILL.md" in said
    assert "Always ask" not in scratch.read("AGENTS.md") + scratch.read(".agents/skills/daily-log/SKILL.md")
    assert "Mine." in scratch.read(".agents/skills/summary/SKILL.md")


def test_a_hook_that_the_user_tuned_stays_so(scratch):
    set_up(scratch, "codex")
    scratch.write(
        ".codex/hooks.json", scratch.read(".codex/hooks.json").replace("Bash|", "").replace("10", "30")
    )
    assert set_up(scratch, "codex").changes == []


def test_a_file_that_changes_meanwhile_is_not_overwritten(scratch):
    plan = Plan(str(scratch.root))
    plan.write("DECISIONS.md", "Empty\n", "journal")
    scratch.write("DECISIONS.md", "An entry\n")
    with pytest.raises(RefusedError, match="changed meanwhile"):
        plan.carry_out()
    assert scratch.read("DECISIONS.md") == "An entry\n"


def test_removing_nothing_leaves_nothing(scratch):
    assert "Nothing to remove" in scratch.run("init", "--remove").stdout
    assert os.listdir(scratch.root) == []


def test_an_inline_table_of_servers_gets_one_more(scratch):
    scratch.write(".codex/config.toml", 'mcp_servers = { db = { command = "db" } }\n')
    set_up(scratch, "codex")
    assert set(tomllib.loads(scratch.read(".codex/config.toml"))["mcp_servers"]) == {"db", "whyso"}
    set_up(scratch, remove=True)
    assert tomllib.loads(scratch.read(".codex/config.toml")) == {"mcp_servers": {"db": {"command": "db"}}}


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (".gemini/settings.json", '{\n"a": 1\n"b": 2}', "line 3"),
        (".gemini/settings.json", "[" * 100_000, "not valid JSON"),
        (".cursor/hooks.json", '{"hooks": []}', "hooks is not an object"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (".mcp.json", "[]", "not an object"),
        (".codex/config.toml", "a = = 1", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = 1", "not a table"),
        ("AGENTS.md", "<!-- whyso:begin -->\nMine\n", "one pair"),
        ("AGENTS.md", "规则".encode("gbk"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_understood_stops_it_before_any_write(scratch, path, content, cause):
    scratch.write(path, content)
    before = snapshot(scratch)
    with pytest.raises(RefusedError, match=cause) as refusal:
        set_up(scratch, *CODING_HOSTS)
    assert path in str(refusal.value)
    assert snapshot(scratch) == before


def test_it_follows_no_link_out_of_the_project(scratch, home):
    (home / ".claude").mkdir()
    (scratch.root / ".claude").symlink_to(home / ".claude")
    with pytest.raises(RefusedError, match="leads out of the project"):
        set_up(scratch, "claude-code")
    assert set_up(scratch, "codex").changes and set_up(scratch, remove=True).changes
    assert list((home / ".claude").iterdir()) == []


def test_the_home_folder_and_unknown_hosts_are_refused(scratch, home):
    with pytest.raises(RefusedError, match="home folder"):
        set_up(scratch.at(home), "claude-code")
    with pytest.raises(UsageError, match="claude-code, codex"):
        set_up(scratch, "claude")
    with pytest.raises(RefusedError, match=r"agentmain\.py"):
        set_up(scratch, "generic-agent")


def test_generic_agent_gets_its_plugin_and_no_first_layer(scratch, home):
    (home / ".claude").mkdir()
    scratch.write("agentmain.py", "")
    scratch.write("memory/memory_management_sop.md", "# Rules\n")
    assert set_up(scratch).hosts == ["generic-agent"]
    compile(scratch.read("plugins/whyso.py"), "whyso.py", "exec")
    assert not (scratch.root / "memory/global_mem_insight.txt").exists()
