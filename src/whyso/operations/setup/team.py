"""Team mode's files: the settings, the workflow that checks and folds, and the pull request's checkbox."""

import json
import os
import re

from whyso.base import git, git_state
from whyso.base.errors import RefusedError
from whyso.base.layout import SETTINGS, TEAM_STAGING, names_in
from whyso.base.messages import tr, translatable
from whyso.operations.setup import executable, wiring
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.text_edits import Block, OwnFile, Piece, asset
from whyso.operations.setup.toml_edits import TeamSettings
from whyso.operations.staging import default_branches
from whyso.operations.workspace import Workspace

WORKFLOW = ".github/workflows/whyso.yml"
_KEEP = "# Kept by whyso: branches stage their entries here.\n"
_TEMPLATE = "pull_request_template.md"


def pieces(plan: Plan, branch: str = "") -> list[Piece]:
    source = _source(plan) if branch else ""
    workflow = (
        asset("workflow.yml")
        .replace("vars.WHYSO_SOURCE", f"vars.WHYSO_SOURCE || '{source}'" if source else "vars.WHYSO_SOURCE")
        .replace("[main]", json.dumps([re.sub(r"[+!]", r"\\\g<0>", branch)], ensure_ascii=False))
    )
    return [
        TeamSettings(SETTINGS, branch),
        OwnFile(WORKFLOW, translatable("workflow that checks and folds"), workflow),
        # Git would take a folder that a fold has emptied for a renamed one, and report a conflict.
        OwnFile(f"{TEAM_STAGING}/.gitkeep", translatable("folder for branches' entries"), _KEEP),
        Block(_template(plan.root), translatable("checkbox for assumptions"), asset("pull_request.md")),
    ]


def wanted(workspace: Workspace, plan: Plan, *, is_asked: bool) -> list[Piece]:
    """All of them if they are asked for; else, to be brought up to date, the files that the project has."""
    if is_asked:
        return pieces(plan, default_branch(workspace))
    if not (workspace.layout.git_dir and plan.exists(WORKFLOW) and workspace.settings.team):
        return []
    _settings, *files = pieces(plan, default_branch(workspace))
    return [piece for piece in files if wiring.is_present(plan.root, piece)]


def advice(plan: Plan) -> list[str]:
    lines = [
        tr(
            "If the default branch is protected, the workflow opens a pull request with the folded entries. "
            "Allow that under Settings > Actions, or set the secret WHYSO_TOKEN or WHYSO_DEPLOY_KEY."
        )
    ]
    if not _source(plan):
        lines.append(
            tr(
                "Set the repository variable WHYSO_SOURCE to an address that pip can install whyso from "
                "(`gh variable set WHYSO_SOURCE --body git+https://HOST/OWNER/whyso@COMMIT`). "
                "The workflow fails until you do."
            )
        )
    return lines


def default_branch(workspace: Workspace) -> str:
    """The setting, else the remote's default, else the usual name that exists, else the current branch."""
    if not workspace.layout.git_dir:
        raise RefusedError("Team mode works with branches, and this is no git repository. Run `git init`.")
    if git.is_ignored(workspace.root, f"{TEAM_STAGING}/branch.md"):
        raise RefusedError(
            "Git ignores {folder}, so a branch's entries would never reach its pull request."
            " Take .whyso out of .gitignore; its cache and state ignore themselves.",
            folder=TEAM_STAGING,
        )
    if len(names := default_branches(workspace)) == 1:
        return names[0]
    refs = os.fsdecode(git.run(workspace.root, "for-each-ref", "--format=%(refname)")).split()
    for folder in ("refs/remotes/origin", "refs/heads"):
        for name in names:
            if f"{folder}/{name}" in refs:
                return name
    if current := git_state.branch(workspace.layout.git_dir):
        return current
    raise RefusedError(
        'Cannot tell the default branch. Write default_branch = "NAME" in {path}.', path=SETTINGS
    )


def _source(plan: Plan) -> str:
    """A teammate whose whyso came from a local folder keeps the address that the workflow has."""
    present = re.search(r"vars\.WHYSO_SOURCE \|\| '([^'\n]*)'", plan.read(WORKFLOW))
    return executable.remote_source() or (present[1] if present else "")


def _template(root: str) -> str:
    """GitHub takes the template from any of three folders, in any letter case."""
    for prefix in (".github/", "", "docs/"):
        for name in names_in(os.path.join(root, prefix)):
            if name.lower() == _TEMPLATE:
                return prefix + name
    return f".github/{_TEMPLATE}"
