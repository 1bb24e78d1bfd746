"""A host's wiring as the pieces that `init` adds and removes."""

from whyso.base.errors import RefusedError, UnreadableError
from whyso.hosts.common.host import Wiring
from whyso.operations.setup.json_edits import Hooks, Server
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.text_edits import Block, OwnFile, Piece, asset
from whyso.operations.setup.toml_edits import TomlServer

SKILLS = ("log-decisions", "daily-log", "summary")


def connections(wiring: Wiring, plan: Plan) -> list[Piece]:
    """The hooks or plugin, and the MCP server."""
    found: list[Piece] = []
    if path := wiring.hooks_file:
        found.append(Hooks(path, wiring.skeletons.get(path, {}), wiring.hooks))
    if wiring.plugin:
        found.append(OwnFile(wiring.plugin[0], "plugin", asset(wiring.plugin[1])))
    if wiring.server_files:
        path = plan.first(*wiring.server_files) or wiring.server_files[-1]
        in_json = Server(path, wiring.skeletons.get(path, {}), wiring.server_table, wiring.server)
        found.append(TomlServer(path, wiring.server) if path.endswith(".toml") else in_json)
    return found


def pieces(wiring: Wiring, plan: Plan) -> list[Piece]:
    notes = [note(wiring.instructions(plan))] if wiring.instruction_files else []
    return [*connections(wiring, plan), *skills(wiring.skills), *notes]


def skills(folder: str) -> list[Piece]:
    paths = (f"{name}/SKILL.md" for name in SKILLS)
    return [OwnFile(f"{folder}/{path}", "skill", asset(f"skills/{path}")) for path in paths]


def note(path: str) -> Piece:
    return Block(path, "note for agents", asset("instructions.md"))


def is_set_up(wiring: Wiring, root: str) -> bool:
    return any(is_present(root, piece) for piece in connections(wiring, Plan(root)))


def is_present(root: str, piece: Piece) -> bool:
    """Whether the file holds the piece, or the user's version of it. A broken one that names whyso may."""
    plan = Plan(root)
    try:
        if "whyso" in piece.path + plan.read(piece.path):
            piece.remove(plan)
    except RefusedError as error:
        return not isinstance(error, UnreadableError)
    return bool(plan.changes() or plan.notes)
