"""Where git, the gate and the records meet in unusual ways."""

import pytest

from whyso import Project, RefusedError


def by_hand(number, question, supersedes=""):
    fields = (
        f"**Question:** {question}\n**Chosen:** {question} yes\n**Decided-by:** human\n**Outcome:** applied\n"
    )
    return (
        f"\n## Q{number} — area — tradeoff\n\n{fields}"
        + f"**Supersedes:** {supersedes} — better\n" * bool(supersedes)
    )


def test_a_rebase_with_no_driver_keeps_later_commits_links(repository, project):
    repository.write("DECISIONS.md", by_hand(1, "Base?"))
    repository.commit()
    repository.git("switch", "-qc", "feature")
    for entry in (by_hand(2, "Feature?"), by_hand(3, "Better?", "Q2")):
        repository.append("DECISIONS.md", entry)
        repository.commit()
    repository.git("switch", "-q", "main")
    repository.append("DECISIONS.md", by_hand(2, "Main?"))
    repository.commit()
    repository.git("rebase", "main", "feature", check=False)
    repository.run("merge")
    repository.git("-c", "core.editor=true", "rebase", "--continue")
    assert [entry.title for entry in project.list(states=["superseded"])] == ["Feature?"]
    assert {each.rule for each in project.check("main")} <= {"missing-field"}


def test_a_reused_id_changes_no_answer_and_fails_the_gate(repository, project):
    entry = project.record("Which buoy?", chosen="Red", by="human").entry
    repository.commit()
    repository.append("DECISIONS.md", "\n" + entry.text.replace("Red", "Green") + "\n")
    assert [hit.choice for hit in project.recall("buoy green")] == ["Red"]
    assert [(each.rule, each.severity) for each in project.check()] == [("reused-id", "error")]


def test_a_remark_below_a_closed_entry_is_an_append_but_a_field_is_not(repository, project):
    project.record("Which buoy?", chosen="Red", by="human")
    repository.commit()
    repository.append("DECISIONS.md", "\nChecked by hand.\n")
    assert project.check() == []
    repository.append("DECISIONS.md", "**Justification:** An afterthought\n")
    assert [each.rule for each in project.check()] == ["entry-edited"]


def test_an_empty_base_is_no_pass(repository):
    assert "--base is empty" in repository.run("check", "--base", "", status=2).stderr


def test_team_mode_is_refused_while_git_ignores_its_folder(repository, project):
    repository.write(".gitignore", ".whyso/\n")
    with pytest.raises(RefusedError, match="ignores"):
        project.init(team=True)


def test_a_ref_is_kept_from_the_root_and_may_have_a_space(repository, project):
    for path in ("a/张 三.py", "b/张 三.py"):
        repository.write(path, "x\n")
    entry = (
        Project(repository.root / "b").record("Which?", chosen="This", by="human", refs=["张 三.py"]).entry
    )
    assert [each.id for each in project.why("b/张 三.py")] == [entry.id]
    assert project.why("a/张 三.py") == []


def test_a_shallow_clone_invents_no_links(repository, project, tmp_path):
    project.record("Unrelated?", chosen="Yes", by="human")
    repository.commit()
    repository.write("app.py", "x\n")
    repository.commit()
    repository.git("clone", "-q", "--depth=1", repository.root.as_uri(), tmp_path / "shallow")
    assert Project(tmp_path / "shallow").why("app.py:1") == []


def test_one_question_answered_on_two_branches_is_pointed_out(repository, project):
    repository.write("DECISIONS.md", by_hand(1, "Which?") + by_hand(2, "Which?").replace("yes", "no"))
    assert "rival-successors" in [each.rule for each in project.check()]


def test_evidence_by_number_keeps_the_id_and_the_journal_keeps_its_spelling(repository, project):
    repository.write("decisions.md", by_hand(1, "Which?"))
    entry = project.record("And?", chosen="So", evidence=["Q1"], reversible=True).entry
    assert entry.fields["Evidence"] == f"Q1 ({project.show('Q1').entry.id})"
    assert [path.name for path in repository.root.glob("*.md")] == ["decisions.md"]


def test_brackets_in_a_ref_link_no_other_file(repository, project):
    for path in ("app/[id]/page.tsx", "app/about/page.tsx"):
        repository.write(path, "x\n")
    entry = project.record("Which?", chosen="This", by="human", refs=["app/[id]/page.tsx"]).entry
    assert [each.id for each in project.why("app/[id]/page.tsx")] == [entry.id]
    assert project.why("app/about/page.tsx") == []


def test_nothing_is_folded_into_an_ignored_file(repository, project):
    project.init(team=True)
    repository.write(".gitignore", "memory/\n")
    repository.git("switch", "-qc", "feature")
    staged = project.note("Buoy", conclusion="It is red").entry.path
    repository.commit()
    repository.git("switch", "-qC", "main")
    with pytest.raises(RefusedError, match="ignores memory/daily_logs"):
        project.merge()
    assert "It is red" in repository.read(staged)


def test_a_typo_in_the_settings_fails_the_gate(repository, project):
    repository.write(".whyso/config.toml", "langauge = 'zh'")
    assert [(each.rule, each.severity) for each in project.check()] == [("settings", "error")]
