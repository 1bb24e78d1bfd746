"""GenericAgent. Transcripts: live logs, monthly zips and a digest. All lie in the project, untrusted."""

from collections.abc import Iterator

from whyso.base import layout
from whyso.base.errors import UnreadableError
from whyso.base.layout import names_in
from whyso.hosts.common import protocols
from whyso.hosts.common.host import Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Place, Source, Turn, file_source

NAME = "generic-agent"
_LOGS = "temp/model_responses"
_ARCHIVES = "memory/L4_raw_sessions"
_DIGEST = "all_histories.txt"


def sources(scope: Scope) -> Iterator[Source]:
    for root in scope.roots:
        logs = [name for name in names_in(f"{root}/{_LOGS}") if name.startswith("model_responses")]
        older = [name for name in names_in(f"{root}/{_ARCHIVES}") if name == _DIGEST or name.endswith(".zip")]
        for relative in [f"{_LOGS}/{name}" for name in logs] + [f"{_ARCHIVES}/{name}" for name in older]:
            try:
                path = layout.inside(root, relative)
            except UnreadableError as error:
                scope.warn(str(error))
                continue
            # No session is named: a log keeps its ids when it moves into an archive under another name.
            yield from file_source(NAME, path, "", is_lines=relative.startswith(_LOGS))


def turns(source: Source, start: Place) -> Iterator[Turn]:
    from whyso.hosts.generic_agent import archives, logs

    if source.path.endswith(".zip"):
        try:
            for offset, name, member in archives.members(source.path, start.offset):
                for turn in logs.log_turns(member, Place()):
                    yield turn._replace(place=Place(offset, turn.place.line), member=name)
        except archives.DAMAGE as error:
            raise UnreadableError(
                "{path} is a damaged zip. Restore it, or move it away.", path=source.path
            ) from error
        return
    with open(source.path, "rb") as file:
        yield from logs.log_turns(file, start) if source.is_lines else logs.digest_turns(file, source)


HOST = Host(
    NAME,
    Wiring(
        "GenericAgent",
        own_file="agentmain.py",
        instruction_files=(),
        plugin=("plugins/whyso.py", "generic_agent.py"),
    ),
    protocols.PLUGIN_EVENTS,
    protocols.plugin_reply,
    shell_tools=("code_run",),
    injects_rules=True,
    sources=sources,
    turns=turns,
)
