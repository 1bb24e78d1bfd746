import pytest

QUESTION = "Which database should hold the tide readings?"


def question(text=QUESTION, answer=None):
    asked = [{"question": text, "options": [{"label": "SQLite"}, {"label": "Postgres"}]}]
    call = {"tool_name": "AskUserQuestion", "tool_input": {"questions": asked}}
    return call | {"tool_response": {"questions": asked, "answers": {text: answer}}} if answer else call


def relay(host, command=None, **arguments):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    call = call if command else {"tool_name": "mcp__whyso__answer", "tool_input": arguments}
    return host.send("before", **call).get("hookSpecificOutput", {}).get("permissionDecision", "")


@pytest.fixture
def escalation(project):
    return project.record(
        QUESTION, chosen="SQLite", options=["SQLite", "Postgres"], why="Small", reversible=False
    ).entry


def test_a_question_that_a_ruling_answers_is_turned_back_once(host, project):
    ruling = project.record(QUESTION, chosen="SQLite", by="human").entry
    assert host.denial(**question("Which font suits the charts?")) == ""
    assert ruling.id in host.denial(**question("Which database should hold tide readings?"))
    assert host.denial(**question()) == ""


def test_an_agents_assumption_or_an_escalation_turns_back_no_question(host, project, escalation):
    project.record("Which font suits the charts?", chosen="Serif", why="Plain", reversible=True)
    assert host.denial(**question("Which font suits the charts?")) == host.denial(**question()) == ""


@pytest.mark.parametrize("wording", [QUESTION, "Where should they go? ({id})"])
def test_an_answer_closes_its_escalation(host, project, escalation, wording):
    assert escalation.id in host.context("after", **question(wording.format(id=escalation.id), "Postgres"))
    assert project.review() == []
    (ruling,) = [entry for entry in project.list() if entry.by_person]
    assert ruling.choice == "Postgres"


def test_another_answer_closes_nothing_and_brings_a_reminder(host, project, escalation):
    assert "--by human" in host.context("after", **question("Which font suits the charts?", "SQLite"))
    assert host.context("after", **question()) == ""
    assert [entry.id for entry in project.review()] == [escalation.id]


def test_an_approved_plan_brings_a_reminder(host):
    said = host.context("after", tool_name="ExitPlanMode", tool_input={}, tool_response={"plan": "# Plan"})
    assert "whyso record" in said


def test_the_host_asks_about_a_relayed_answer_that_nobody_was_seen_to_give(host, project):
    host.send("prompt", prompt="Store the readings in Postgres or SQLite")
    identity = project.record(QUESTION, chosen="SQLite", why="Small", reversible=False).entry.id
    assert relay(host, id=identity, chosen="Postgres") == "ask"
    assert relay(host, f"cd . && whyso answer --chosen=Postgres {identity} --json") == "ask"
    assert relay(host, f"whyso record '{QUESTION}' --chosen Postgres --by human") == "ask"
    assert relay(host, f"whyso show {identity}") == ""


def test_an_answer_that_the_person_typed_or_picked_is_relayed_freely(host, escalation):
    host.send("prompt", prompt="Take Postgres, not MySQL")
    assert [relay(host, id=escalation.id, chosen=each) for each in ("Postgres", "MySQL")] == ["", "ask"]
    host.send("after", **question("So which is it to be?", "DuckDB"))
    assert relay(host, id=escalation.id, chosen="DuckDB") == ""


def test_a_yes_to_something_else_or_a_question_back_answers_no_escalation(host, project, escalation):
    host.send("after", **question("Shall I also tidy the imports?", "Yes"))
    assert relay(host, id=escalation.id, chosen="Yes") == "ask"
    assert relay(host, '/usr/bin/python3 -P -m whyso answer "$ID" --chosen Yes') == "ask"
    host.send("after", **question(QUESTION, "What would each cost?"))
    assert [entry.id for entry in project.review()] == [escalation.id]


def test_an_answer_with_a_secret_is_stored_nowhere(host, repository, escalation):
    secret = "zx81" + "Qw7pLm42"
    assert "not closed" in host.context("after", **question(QUESTION, f"Postgres, password: {secret}"))
    files = filter(lambda path: path.is_file(), repository.root.rglob("*"))
    assert not any(secret.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("escalated", "asked", "answer", "closes"),
    [
        ("Should we drop the old_users table?", "Is it OK to remove the old_users table?", "Yes", True),
        ("Should we drop the old_users table?", "Do you approve dropping the old_users table?", "No", True),
        (
            "Should we drop the old_users table?",
            "Back up the old_users table before we drop it?",
            "Yes",
            False,
        ),
        ("Should we drop the old_users table?", "Should we not drop the old_users table?", "Yes", False),
        ("Should we drop the old_users table?", "Should we drop the old_users table?", "I don't know", False),
        ("是否给所有客户发涨价邮件？", "要不要给所有客户发涨价邮件？", "不发", True),
        ("是否给所有客户发涨价邮件？", "要不要给所有客户发涨价邮件？", "先等等，我再想想", False),
    ],
)
def test_only_a_real_answer_to_the_same_act_closes_it(host, project, escalated, asked, answer, closes):
    project.record(escalated, chosen="Yes", reversible=False)
    host.send("after", **question(asked, answer))
    assert (project.review() == []) == closes


def test_the_host_asks_about_a_retraction_in_a_persons_name(host, escalation):
    assert relay(host, f"whyso retract {escalation.id} --why Obsolete --by human") == "ask"
