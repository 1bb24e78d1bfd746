"""Sessions and git: their branches, and `git clean`."""

import pytest

from whyso import Project


@pytest.fixture
def interrupted(repository, project):
    """A session that made a branch, an assumption and a commit, and was never closed."""
    id = project.session_start("codex", "开发", "Add the export").id
    repository.git("switch", "-qc", "export")
    repository.write("export.py", "print()\n")
    assert project.session_save(id, files=["export.py"]).entry.fields["Intent"] == "dev"
    project.record("Which separator?", chosen="A comma", why="It is usual", reversible=True)
    repository.commit()
    return id


@pytest.mark.parametrize("place", ["on the branch", "on main", "beside its worktree"])
def test_resume_gives_the_branch_and_its_assumptions(repository, project, interrupted, place):
    if place != "on the branch":
        repository.git("switch", "-q", "main")
    if place == "beside its worktree":
        repository.git("worktree", "add", "-q", "../export", "export")
    text = project.resume().text
    assert "Branch: export" in text and "Which separator? → A comma" in text
    assert ("not checked out here" in text) == (place != "on the branch")


@pytest.mark.parametrize(
    "how", ["merge export", "merge --no-ff -m Merge export", "merge --squash export", "branch -D export"]
)
def test_a_merged_branchs_session_is_not_unfinished(repository, project, interrupted, how):
    repository.git("switch", "-q", "main")
    repository.git(*how.split())
    repository.commit()
    repository.write("export.py", "print(1)\n")
    repository.commit()
    data = project.resume().to_json()
    assert (data["unfinished"], data["merged"]) == ([], [interrupted])
    assert "Add the export" in project.resume(interrupted).text


def test_a_branch_with_no_commit_yet_is_not_merged(repository, project):
    repository.git("worktree", "add", "-q", "../export")
    id = Project(repository.root.parent / "export").session_start("codex", "dev", "Add the export").id
    assert project.resume().chosen.id == id


def test_sessions_come_back_after_git_clean(repository, project):
    first = project.session_start("codex", "dev", "Add the export").id
    repository.git("clean", "-fdxq")
    assert "whyso restore" in project.resume().text
    project.restore()
    assert project.resume().chosen.id == first
    repository.git("clean", "-fdxq")
    second = project.session_start("codex", "fix", "Mend the import").id
    assert [each.id for each in project.resume().survey.unfinished] == [second, first]


def test_an_old_open_session_that_the_index_lacks_is_found(scratch, project):
    folder = ".memory/clients/codex"
    for day in range(1, 32):
        scratch.write(f"{folder}/tasks/202101{day:02}.md", "## 会话 01 — Done\n\n- **状态**：✅\n")
    scratch.append(f"{folder}/tasks/20210101.md", "\n## 会话 02 — Left open\n\n- **状态**：🔄\n")
    header = "| 日期 | 会话 | 类型 | 摘要 | 关联报告 | 关联记忆 | 状态 |\n|-|-|-|-|-|-|-|\n"
    scratch.write(f"{folder}/SUMMARY.md", header + "| 2021-01-01 | 01 | dev | Done | — | — | ✅ |\n")
    assert project.resume().chosen.id == "codex/2021-01-01#02"
