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
