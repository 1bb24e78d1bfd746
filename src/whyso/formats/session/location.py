"""Where session summaries live: DevCodex's folder where it is in use, else the project's root.

Discovery comes through here on every command, so a project without DevCodex pays only a few `stat` calls.
"""

import os
import re
from typing import NamedTuple

from whyso.base import files, limits
from whyso.base.errors import WhysoError
from whyso.base.layout import Layout, ancestors, is_within, names_in

CLIENTS = ".memory/clients"

_FOLDER = ".devcodex"
_TASK_FOLDERS = ("requirements", "bugs", "optimizations")
_PROJECT_SIGNS = (
    ".git package.json pyproject.toml go.mod Cargo.toml pom.xml build.gradle build.gradle.kts"
    " composer.json Gemfile mix.exs Package.swift"
).split()
_CONTAINERS = "packages apps services libs modules projects".split()
_TOP_CONTAINERS = "tools tooling scripts docs website examples fixtures tests test".split()
_RESERVED = (
    *_TASK_FOLDERS,
    *"workspace profile reports scenario-tests migrations layout.json task-index.md readme.md".split(),
)
_DEEPEST_PROJECT = 4


class SessionHome(NamedTuple):
    boundary: str  # no session file may lead out of this folder
    active_root: str
    state_root: str  # holds DevCodex's locks; empty where DevCodex is not in use
    project: str  # as an index's header names it
    workspace: str = ""  # a DevCodex workspace's `.devcodex`


def session_home(layout: Layout, folder: str = "") -> SessionHome:
    """The home of the sessions begun in `folder`."""
    root = layout.main_root
    start = root + folder[len(layout.root) :] if folder and is_within(layout.root, folder) else root
    workspace = next(filter(_is_workspace, ancestors(root)), "")
    project = _project_of(workspace, start, root) if workspace else ""
    if project or workspace == root:
        base = os.path.join(workspace, _FOLDER)
        return _in_workspace(
            root if workspace == root else os.path.realpath(base), base, project or "workspace"
        )
    legacy = os.path.join(root, _FOLDER)
    if os.path.isdir(legacy):
        return SessionHome(root, legacy, os.path.join(legacy, ".runtime-state"), os.path.basename(root))
    return _without_devcodex(root)


def other_homes(home: SessionHome) -> list[SessionHome]:
    """Where else the project has sessions: a monorepo's packages, and the root from before DevCodex came."""
    if not home.state_root or (home.workspace and os.path.dirname(home.workspace) != home.boundary):
        return []
    projects = ["workspace", *_projects_in(home.workspace, "")] if home.workspace else []
    homes = [_in_workspace(home.boundary, home.workspace, name) for name in projects if name != home.project]
    return [*homes, _without_devcodex(home.boundary)]


def session_files(home: SessionHome) -> list[str]:
    """The absolute paths of the files that the index reads as kind `session`."""
    found = []
    for root in [each.active_root for each in (home, *other_homes(home))]:
        for agent in agents_in(root):
            folder = os.path.join(root, ".memory", "clients", agent, "tasks")
            found += [f"{folder}{os.sep}{name}" for name in daily_names(folder)]
        for group in [os.path.join(root, name) for name in _TASK_FOLDERS]:
            paths = [os.path.join(group, task, ".memory", "sessions.md") for task in names_in(group)]
            found += filter(os.path.isfile, paths)
    return found


def agents_in(active_root: str) -> list[str]:
    return [name for name in names_in(os.path.join(active_root, CLIENTS)) if name[0] != "."]


def daily_names(folder: str) -> list[str]:
    """The `YYYYMMDD.md` files in a folder, oldest first."""
    return [name for name in names_in(folder) if name[8:] == ".md" and name.isascii() and name[:8].isdigit()]


def _is_workspace(folder: str) -> bool:
    base = os.path.join(folder, _FOLDER)
    if not os.access(base + "/layout.json", os.F_OK):
        return False
    import json  # every command comes this far, and few projects further

    try:
        marker = json.loads(files.read(os.path.realpath(base), "layout.json", limits.SETTINGS_BYTES))
    except (WhysoError, ValueError, RecursionError):
        return False
    return isinstance(marker, dict) and marker.get("mode") == "workspace-namespace"


def _project_of(workspace: str, start: str, root: str) -> str:
    """The outermost project on the way from the workspace to `start`; empty if DevCodex would know none."""
    names = start[len(workspace) :].strip(os.sep).split(os.sep)
    for depth, name in enumerate(names, 1):
        if not re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9_.-]*", name) or names[0].lower() in _RESERVED:
            break
        folder = os.path.join(workspace, *names[:depth])
        if os.path.isdir(os.path.join(workspace, _FOLDER, *names[:depth], "profile")) or folder == root:
            return "/".join(names[:depth])
        is_container = name.lower() in _CONTAINERS or (depth == 1 and name.lower() in _TOP_CONTAINERS)
        if not is_container and any(os.path.exists(os.path.join(folder, sign)) for sign in _PROJECT_SIGNS):
            return "/".join(names[:depth])
    return ""


def _projects_in(workspace: str, prefix: str) -> list[str]:
    """The projects that have a folder in a workspace's `.devcodex`."""
    found = []
    for name in names_in(os.path.join(workspace, prefix)) if prefix.count("/") < _DEEPEST_PROJECT else ():
        path = os.path.join(workspace, prefix, name)
        if name[0] != "." and (prefix or name.lower() not in _RESERVED) and not os.path.islink(path):
            is_project = any(os.path.isdir(os.path.join(path, sign)) for sign in (".memory", "profile"))
            found += [prefix + name] if is_project else _projects_in(workspace, f"{prefix}{name}/")
    return found


def _in_workspace(boundary: str, workspace: str, project: str) -> SessionHome:
    names = project.split("/")
    states = os.path.join(workspace, "workspace", ".runtime-state", "projects")
    state_root = os.path.join(states, *(["__workspace__"] if project == "workspace" else names))
    return SessionHome(boundary, os.path.join(workspace, *names), state_root, project, workspace)


def _without_devcodex(root: str) -> SessionHome:
    return SessionHome(root, root, "", os.path.basename(root))
