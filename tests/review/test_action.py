"""The steps of the action and of team mode's workflow, run as GitHub runs them, with a stand-in for `gh`."""

import os
import subprocess

import pytest
import yaml
from support.paths import CHECKOUT
from support.teamwork import decide, join_team

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the steps are shell scripts")
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))["runs"]
JOBS = yaml.safe_load((CHECKOUT / "src/whyso/assets/workflow.yml").read_text("utf-8"))["jobs"]
# It notes each call, and answers a listing with what the test has put in the file `listed`.
GH = """#!/bin/sh
echo "$*" >> "$RUNNER_TEMP/calls"
case "$*" in *--paginate*|"pr list"*) cat "$RUNNER_TEMP/listed" ;; *) test -z "$REFUSE" ;; esac
"""


@pytest.fixture
def step(repository, tmp_path):
    """Runs a step, and gives its output and the calls to `gh` that change something."""
    runner = repository.at(tmp_path / "runner")
    runner.write("gh", GH).chmod(0o755)

    def run(job, name, listed="", **variables):
        runner.write("listed", listed)
        runner.write("calls", "")
        script = next(each["run"] for each in job["steps"] if each.get("name") == name)
        variables = os.environ | variables
        variables |= {
            "PATH": f"{runner.root}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(runner.root),
            "WHYSO": "whyso",
        }
        variables |= {"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "o/r"}
        variables |= {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
        command = ["bash", "-eo", "pipefail", "-c", script]
        output = subprocess.check_output(command, cwd=repository.root, env=variables, encoding="utf-8")
        return output, runner.read("calls").splitlines()[1:]

    return run


def test_the_action_writes_the_summary_and_keeps_one_comment(repository, step, tmp_path):
    base = repository.git("rev-parse", "HEAD")
    decide(repository, "cache")
    repository.commit()
    name = "Summarise the decisions"
    assert step(ACTION, name, BASE=base, PULL_REQUEST="") == ("", [])
    summary = (tmp_path / "summary").read_text("utf-8")
    assert f"(https://example.com/o/r/blob/{repository.git('rev-parse', 'HEAD')}/DECISIONS.md#L" in summary
    [first] = step(ACTION, name, BASE=base, PULL_REQUEST="7")[1]
    [later] = step(ACTION, name, "41\n42\n", BASE=base, PULL_REQUEST="7")[1]
    assert "POST repos/o/r/issues/7/comments " in first and "PATCH repos/o/r/issues/comments/41 " in later
    comment = tmp_path / later.rpartition("@")[2]
    assert comment.read_text("utf-8") == f"<!-- whyso handoff -->\n{summary}"
    assert step(ACTION, name, BASE=base, PULL_REQUEST="7", REFUSE="1")[0].startswith("::warning::")


def test_a_protected_branch_gets_one_pull_request(repository, step, tmp_path):
    join_team(repository)
    repository.git("switch", "-qc", "feature")
    made = decide(repository, "cache")
    repository.commit()
    repository.git("switch", "-qC", "main")
    remote = repository.at(tmp_path / "remote.git")
    repository.git("clone", "-q", "--bare", ".", remote.root)
    repository.git("remote", "add", "origin", remote.root)
    remote.write("hooks/update", '#!/bin/sh\ntest "$1" != refs/heads/main\n').chmod(0o755)
    merged, calls = remote.git("rev-parse", "main"), []
    for already_open in ("0", "1"):
        repository.git("reset", "-q", "--hard", merged)
        ref = {"GITHUB_REF": "refs/heads/main", "GITHUB_REF_NAME": "main"}
        calls += step(JOBS["fold"], "Fold staged entries", already_open, **ref)[1]
    assert [call.partition(" --title")[0] for call in calls] == ["pr create --head whyso/fold --base main"]
    assert remote.git("rev-parse", "main") == merged
    assert made.id in remote.git("show", "whyso/fold:DECISIONS.md")
    repository.run("check", "--base", "origin/main")
