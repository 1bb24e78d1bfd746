"""The files that belong to a project: those that git tracks or would add."""

import os

from whyso.base import git
from whyso.operations.workspace import Workspace


def project_files(workspace: Workspace) -> list[str]:
    """Outside git, every file that is in no hidden folder."""
    if workspace.layout.git_dir:
        return git.paths(workspace.root, "ls-files", "--cached", "--others", "--exclude-standard")
    found = []
    for folder, folders, names in os.walk(workspace.root):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        found += [workspace.layout.relative(os.path.join(folder, name)) for name in names]
    return found
