"""A host's wiring as the pieces that `init` adds and removes."""

import os

from whyso import hosts
from whyso.base import git, layout
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.messages import tr, translatable
from whyso.hosts.common.host import AGENTS_FILE, Host, Wiring
from whyso.operations.setup.json_edits import Hooks, Server
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.text_edits import Block, OwnFile, Piece, asset, asset_path
from whyso.operations.setup.toml_edits import TomlServer
from whyso.operations.workspace import Workspace

SKILLS = [name for name in layout.names_in(asset_path("skills")) if not name.startswith(".")]
_RECORDS = (layout.JOURNAL, layout.JOURNAL.lower(), layout.STAGED_JOURNAL, layout.DAILY_LOGS, layout.DRAFTS)
_UNFORMATTED = "".join(f"/{path}\n" for path in (*_RECORDS, ".whyso", ".memory"))
PRETTIER_IGNORE = Block(".prettierignore", translatable("records that Prettier leaves alone"), _UNFORMATTED)


def connections(wiring: Wiring, plan: Plan) -> list[Piece]:
    """The hooks or plugin, and then the MCP server."""
    found: list[Piece] = []
    if path := wiring.hooks_file:
        found.append(Hooks(path, wiring.skeletons.get(path, {}), wiring.hooks, wiring.former_matchers))
    if wiring.plugin:
        found.append(OwnFile(wiring.plugin[0], translatable("plugin"), asset(wiring.plugin[1])))
    if wiring.server_files:
        path = plan.first(*wiring.server_files) or wiring.server_files[-1]
        in_json = Server(path, wiring.skeletons.get(path, {}), wiring.server_table, wiring.server)
        found.append(TomlServer(path, wiring.server) if path.endswith(".toml") else in_json)
    return found


def pieces(wiring: Wiring, plan: Plan) -> list[Piece]:
    found = [*connections(wiring, plan), *skills(wiring.skills)]
    if wiring.instruction_files:
        found.append(note(wiring.instructions(plan)))
    if path := wiring.importer(plan):
        found.append(Block(path, translatable("import of AGENTS.md"), f"@{AGENTS_FILE}\n"))
    return found


def skills(folder: str) -> list[Piece]:
    paths = (f"{name}/SKILL.md" for name in SKILLS)
    return [OwnFile(f"{folder}/{path}", translatable("skill"), asset(f"skills/{path}")) for path in paths]


def note(path: str) -> Piece:
    return Block(path, translatable("note for agents"), asset("instructions.md"), is_for_agents=True)


def set_up_hosts(root: str) -> list[Host]:
    """Those that have whyso's hooks, or its server in a file that no other such host accounts for."""
    parts = [(host, connections(host.wiring, Plan(root))) for host in hosts.every()]
    hooked = {host.name for host, (first, *_) in parts if is_present(root, first)}
    taken = {piece.path for host, found in parts if host.name in hooked for piece in found}
    present = []
    for host, found in parts:
        if host.name in hooked or any(
            each.path not in taken and is_present(root, each) for each in found[1:]
        ):
            present.append(host)
            taken.update(piece.path for piece in found)
    return present


def is_present(root: str, piece: Piece) -> bool:
    """Whether the file holds the piece, or the user's version of it. A broken one that names whyso may."""
    plan = Plan(root)
    try:
        if "whyso" in piece.path + plan.read(piece.path):
            piece.remove(plan)
    except RefusedError as error:
        return not isinstance(error, UnreadableError)
    return bool(plan.changes() or plan.notes)


def ignored_by_git(workspace: Workspace, paths: list[str]) -> tuple[str, str]:
    """Which of these files no commit will hold, and the remedy. Both are empty if none is ignored."""
    # GenericAgent's own rules ignore all that a user adds, and nobody shares its folder.
    if not paths or not workspace.layout.git_dir or layout.is_generic_agent(workspace.root):
        return "", ""
    listing = git.run(
        workspace.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *paths
    )
    if not (ignored := os.fsdecode(listing).split("\0")[:-1]):
        return "", ""
    cause = tr("Git ignores {paths}, so other clones and new worktrees lack them.", paths=", ".join(ignored))
    return cause, tr(
        "`git check-ignore -v {path}` names the rule; `git add -f` overrides it.", path=ignored[0]
    )
