"""Put back entries that whyso wrote and that git or an editor then destroyed.

`whyso check` and `whyso review` list them. With no id, all of them are put back.

examples:
  whyso restore
  whyso restore 3fv8w1tc
  whyso restore --forget 3fv8w1tc
"""

from whyso.base.messages import tr
from whyso.base.text import shorten
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.restore import restore
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="lost entries (default: all of them)")
    parser.add_argument("--forget", action="store_true", help="let them go for good instead")


def run(workspace: Workspace, options: Options) -> Reply:
    entries = restore(workspace, options["ids"], forget=options["forget"])
    lines = [
        tr("Forgot {id}: {title}", id=entry.id, title=shorten(entry.title, 80))
        if options["forget"]
        else tr(
            "Restored {id} to {path}: {title}", id=entry.id, path=entry.path, title=shorten(entry.title, 80)
        )
        for entry in entries
    ]
    return shared.entries_reply(entries, lambda: "\n".join(lines), tr("No entry is lost."))
