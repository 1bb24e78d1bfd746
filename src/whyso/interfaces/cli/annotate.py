"""Add to any entry without touching its file. Alone, it prints the next entries that lack cues.

examples:
  whyso annotate ADR-7 --cue "logins vanish after a deploy" --cue 会话存储 --ruled-out Redis
  whyso annotate docs/decisions.md:40 --pin --forbid redis --ref src/ --by human
  whyso annotate --from cues.jsonl
"""

import os
import sys

from whyso.base import files, limits
from whyso.base.errors import UsageError
from whyso.base.messages import tr, tr_count
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.annotations import batches
from whyso.operations.annotations.annotate import Annotation, annotate
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("entry", nargs="?", default="", metavar="ENTRY", help="an id, a label or path:line")
    parser.repeated("--cue", "cues", "other words for it, such as the task or symptom")
    parser.repeated("--ruled-out", "ruled_out", "an option that it rejected")
    parser.repeated("--supersedes", "supersedes", "an earlier entry that it replaces", "ENTRY")
    parser.repeated("--amends", "amends", "an earlier entry that it changes", "ENTRY")
    parser.repeated("--ref", "refs", "a file, folder or glob that it governs", "PATH")
    pinning = parser.add_mutually_exclusive_group()
    pinning.add_argument("--pin", action="store_true", default=None, help="make it a key decision")
    pinning.add_argument("--unpin", dest="pin", action="store_false", help="undo that")
    parser.repeated("--forbid", "forbid", "a name that new code must not use, if a person says so", "NAME")
    parser.add_argument("--by", default="agent", metavar="agent|human", help="whose word this is")
    parser.add_argument(
        "--from", dest="source", metavar="FILE", help="read JSON lines from FILE, or - for stdin"
    )


def run(workspace: Workspace, options: Options) -> Reply:
    by, source = options.pop("by"), options.pop("source")
    has_content = options["pin"] is not None or any(
        value for name, value in options.items() if name != "entry"
    )
    if bool(options["entry"]) != has_content or (source and has_content):
        raise UsageError("Give an entry with what to add to it, or --from FILE. See `whyso annotate --help`.")
    if not (source or has_content):
        batch = batches.next_batch(workspace)
        return Reply(batch.to_json(), batch.text)
    given = batches.read_lines(_text(workspace, source)) if source else [Annotation(**options)]
    annotated = annotate(workspace, *given, by=by, relayed=shared.is_relayed())
    done = tr_count("Added {count} annotation.", "Added {count} annotations.", annotated.written)
    data = (
        annotated.to_json()
        if source
        else {**annotated.entries[0].to_json(), "written": bool(annotated.written)}
    )
    lines = [done if annotated.written else tr("Nothing new to add.")]
    if by.lower() != "human" and any(each.forbid for each in given):
        lines.append(tr("A forbidden name is enforced only once a person repeats this with --by human."))
    return Reply(data, "\n".join(lines))


def _text(workspace: Workspace, source: str) -> str:
    is_piped = source == "-"
    with open(
        sys.stdin.fileno() if is_piped else os.path.join(workspace.folder, source), "rb", closefd=not is_piped
    ) as file:
        data = file.read(limits.STRETCH_BYTES + 1)
    if len(data) > limits.STRETCH_BYTES:
        raise UsageError(
            "{name} is over {limit} MB. Send it in parts.",
            name=source,
            limit=limits.STRETCH_BYTES // limits.MB,
        )
    return files.plain_newlines(files.decode(data, source))
