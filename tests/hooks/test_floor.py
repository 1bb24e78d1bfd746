"""The commands here are only shown to the hook, and never run."""

import re
import shlex

import pytest
from support.hook_host import Host

PUSH = "git push --force origin main"
BACKFILL = "./scripts/backfill.sh --tenant acme"


def verdict(host, command):
    said = host.send("before", tool_name="Bash", tool_input={"command": command}).get(
        "hookSpecificOutput", {}
    )
    return said.get("permissionDecision", "")


@pytest.fixture
def codex(repository):
    """A host that cannot ask."""
    return Host(repository, "codex", "s2")


def escalate(project, command, risks=()):
    return project.record(
        f"May I run: {command}?", chosen=command, why="Needed", reversible=False, risks=risks
    ).entry


def test_a_host_that_can_ask_asks_each_time_and_another_denies_once(host, codex):
    assert [verdict(host, PUSH) for _ in range(5)] == ["ask"] * 5
    assert [verdict(codex, PUSH) for _ in range(2)] == ["deny", ""]
    assert verdict(codex, "git push --force origin master") == "deny"
    assert verdict(host, "git push origin main") == verdict(codex, "npm test") == ""


@pytest.mark.parametrize("answer", ["yes", "同意", PUSH])
def test_the_denials_advice_escalates_and_an_approval_lets_only_that_through(
    codex, repository, project, answer
):
    denial = codex.denial(tool_name="Bash", tool_input={"command": PUSH})
    advice = re.search("`whyso (record .*?)`", denial)[1].replace("COMMAND", PUSH)
    assert verdict(codex, f"whyso {advice}") == ""
    escalation = repository.json(*shlex.split(advice), status=None)
    assert [verdict(codex, PUSH) for _ in range(5)] == ["deny"] * 5
    project.answer(escalation["id"], chosen=answer)
    host = Host(repository, session="later")
    assert verdict(host, PUSH) == verdict(host, f"git status && {PUSH} 2>&1 | tail -3") == ""
    assert verdict(host, f"{PUSH} develop") == verdict(host, f"{PUSH}; npm publish") == "ask"


def test_an_approval_keeps_the_commands_quotes(host, project):
    command = 'psql shop -c "DROP TABLE old_carts"'
    project.answer(escalate(project, command, ["data-loss"]).id, chosen="yes")
    assert [verdict(host, each) for each in (command, command.replace("old_", ""))] == ["", "ask"]


@pytest.mark.parametrize("answer", ["No", "不行", f"Do not run {PUSH}", "Open a pull request"])
def test_a_refusal_holds_however_often_it_is_tried(codex, project, answer):
    project.answer(escalate(project, PUSH, ["breaks-others"]).id, chosen=answer)
    assert [verdict(codex, PUSH) for _ in range(5)] == ["deny"] * 5


def test_an_agents_own_word_approves_nothing(host, project):
    project.record("How do we tidy the history?", chosen=PUSH, why="Quick", reversible=True, evidence="#12")
    assert verdict(host, PUSH) == "ask"


@pytest.mark.parametrize(
    ("question", "chosen"),
    [
        ("Fill in the missing rows?", BACKFILL),
        ("Fill in the missing rows?", f"Run `{BACKFILL}` tonight"),
        (f"Should I run {BACKFILL} now?", "Yes, now"),
        (f"现在执行{BACKFILL}吗？", "执行"),
    ],
)
def test_a_command_that_an_open_escalation_quotes_waits(codex, project, question, chosen):
    escalation = project.record(question, chosen=chosen, why="Needed", reversible=False).entry
    assert escalation.id in codex.denial(tool_name="Bash", tool_input={"command": f"cd . && {BACKFILL}"})
    others = ("cat ./scripts/backfill.sh", "./scripts/backfill.sh --tenant demo", f"{BACKFILL} --dry-run")
    assert [verdict(codex, other) for other in others] == ["", "", ""]


def test_a_command_that_an_escalation_only_mentions_goes_on(codex, project):
    project.record(
        "`npm test` and `git status` are slow: buy a runner?", chosen="Buy one", why="Time", reversible=False
    )
    assert verdict(codex, "git status && npm test") == ""


def test_an_escalation_and_its_answer_count_in_every_worktree(repository, project):
    escalation = escalate(project, BACKFILL)
    repository.commit()
    repository.git("worktree", "add", "-q", "../side")
    side = Host(repository.at(repository.root.parent / "side"), "codex")
    escalate(project, "make reindex")
    assert verdict(side, BACKFILL) == verdict(side, "make reindex") == "deny"
    project.answer(escalation.id, chosen="yes")
    assert verdict(side, BACKFILL) == ""


def test_the_setting_turns_the_floor_off(host, repository):
    repository.write(".whyso/config.toml", "[hooks]\nfloor = false\n")
    assert verdict(host, PUSH) == ""


def test_the_floor_holds_when_the_records_cannot_be_read(host, repository):
    repository.write("DECISIONS.md", b"## caf\xe9\n")
    assert verdict(host, PUSH) == "ask"


def test_a_no_to_a_question_that_asks_to_run_a_command_holds(host, project):
    asked = project.record("Should I run `alembic upgrade head` now?", chosen="Yes", reversible=False).entry
    other = project.record("Should `make docs` also build the PDF?", chosen="Yes", reversible=False).entry
    project.answer(asked.id, chosen="No")
    project.answer(other.id, chosen="No")
    assert (verdict(host, "alembic upgrade head"), verdict(host, "make docs")) == ("ask", "")


def test_a_statement_that_an_open_escalation_quotes_waits_in_any_client(host, project):
    statement = "DELETE FROM orders WHERE year < 2020"
    project.record("Free some space?", chosen=statement, reversible=False)
    assert verdict(host, f'psql shop -c "{statement};"') == "ask"
    assert verdict(host, 'psql shop -c "DELETE FROM orders WHERE id = 7"') == ""


def test_a_change_to_the_settings_holds_from_the_next_call(host, repository):
    repository.write(".whyso/config.toml", "[hooks]\nfloor = false\n")
    assert verdict(host, PUSH) == verdict(host, PUSH) == ""
    repository.write(".whyso/config.toml", "[hooks]\nfloor = true\n")
    assert verdict(host, PUSH) == "ask"
