import pytest
from support.hook_host import Host


def test_the_reminder_returns_only_after_a_commit_or_three_more_files(host, repository):
    def turn(*paths, commits=False):
        host.send("prompt", prompt="Go on")
        for path in paths:
            host.edit(path)
        if commits:
            repository.commit()
        return bool(host.stop())

    assert [turn(), turn("a"), turn(), turn("b"), turn("c"), turn("d")] == [
        False,
        True,
        False,
        False,
        False,
        True,
    ]
    assert [turn("e", commits=True), turn()] == [True, False]


def test_a_judgment_or_a_prolonged_turn_gets_no_reminder(host, repository):
    host.send("prompt", prompt="Fix the typo")
    host.edit("a")
    repository.run("wrap", "--skip", "Only a typo")
    assert host.stop() == ""
    host.send("prompt", prompt="And another")
    host.edit("b")
    assert host.stop(stop_hook_active=True) == ""


def test_work_after_a_judgment_or_through_a_shell_is_still_work(host, repository, project):
    host.send("prompt", prompt="Go on")
    repository.run("wrap", "--skip", "Nothing yet")
    for name in "abc":
        repository.write(name, "x")
    host.send(
        "after",
        tool_name="Bash",
        tool_input={"command": "sed -i s/x/y/ a && echo x > b 2>/dev/null; echo x >> c"},
    )
    assert "wrap" in host.stop()
    assert list(project.resume().session.files) == ["a", "b", "c"]


def test_a_persons_commit_during_a_chat_costs_no_turn(host, repository):
    host.send("prompt", prompt="Explain the cache")
    repository.commit()
    assert host.stop() == ""


def shell(host, command, effect=lambda: None, **details):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    host.send("before", **call)
    effect()
    host.send("after", **call, **details)


def test_a_few_lines_need_no_judgment_until_they_add_up(host):
    def turn():
        host.send("prompt", prompt="Fix the typo")
        host.edit("a", lines=3)
        return bool(host.stop())

    assert [turn(), turn(), turn()] == [False, False, True]


def test_a_few_lines_need_a_judgment_once_a_call_is_recorded(host, project):
    host.send("prompt", prompt="Set the port")
    project.record("Which port?", chosen="5020", why="The default", reversible=True)
    host.edit("a", lines=1)
    assert "note" in host.stop()


@pytest.mark.parametrize(("lines", "is_reminded"), [(1, False), (20, True)])
def test_what_a_failing_script_changed_is_work_but_what_a_person_did_is_not(
    host, repository, project, lines, is_reminded
):
    for name in ("table.csv", "theirs.txt"):
        repository.write(name, "old\n")
    repository.commit()
    host.send("prompt", prompt="Renew the table")
    shell(
        host,
        "python make.py",
        lambda: repository.write("table.csv", "new\n" * lines),
        hook_event_name="PostToolUseFailure",
    )
    repository.write("theirs.txt", "new\n" * 50)
    assert bool(host.stop()) == is_reminded
    assert project.resume().session.files == {"table.csv": "changed"}


@pytest.mark.parametrize("hooks_see", [("before", "after"), ("after",), ()])
def test_one_wrap_silences_only_its_own_conversation(repository, hooks_see):
    first, second = (Host(repository, session=name) for name in "ab")
    for host in (first, second):
        host.send("prompt", prompt="Go on")
        host.edit(host.session)
    call = {"tool_name": "Bash", "tool_input": {"command": "whyso wrap --skip Nothing"}}
    if "before" in hooks_see:
        first.send("before", **call)
    repository.run("wrap", "--skip", "Nothing")
    if "after" in hooks_see:
        first.send("after", **call)
    assert second.stop() and not first.stop()


def test_committing_a_few_lines_or_judged_work_costs_no_turn(host, repository):
    def commit():
        call = {"tool_name": "Bash", "tool_input": {"command": "git commit -am Work"}}
        host.send("before", **call)
        repository.commit()
        host.send("after", **call)

    host.send("prompt", prompt="Fix the typo")
    host.edit("a.py", lines=2)
    commit()
    assert host.stop() == ""
    host.send("prompt", prompt="Add the export")
    host.edit("b.py", lines=50)
    repository.run("wrap", "--skip", "Routine")
    assert host.stop() == ""
    host.send("prompt", prompt="Commit that")
    commit()
    assert host.stop() == ""
    host.send("prompt", prompt="Generate the client, and commit")
    repository.write("client.py", "x = 1\n" * 50)
    commit()
    assert host.stop()
