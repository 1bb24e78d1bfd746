"""GenericAgent: live logs, monthly zips of older ones, and the digest. All lie in the project, untrusted."""

from collections.abc import Iterator

from whyso.base import layout
from whyso.base.errors import UnreadableError
from whyso.base.layout import names_in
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
    from whyso.hosts.generic_agent import archives
    from whyso.hosts.generic_agent import logs as generic_agent_logs

    if source.path.endswith(".zip"):
        try:
            for offset, name, member in archives.members(source.path, start.offset):
                for turn in generic_agent_logs.log_turns(member, Place()):
                    yield turn._replace(
                        place=Place(offset, turn.place.line), member=name.removesuffix(".txt")
                    )
        except archives.DAMAGE as error:
            raise UnreadableError(f"{source.path} is a damaged zip. Restore it, or move it away.") from error
        return
    with open(source.path, "rb") as file:
        if source.is_lines:
            yield from generic_agent_logs.log_turns(file, start)
        else:
            yield from generic_agent_logs.digest_turns(file, source)
