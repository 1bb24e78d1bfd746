"""Open the review page: the inbox, search, each decision's history, and a timeline.

The page is served to this machine only, and needs the token in the printed address. With --export,
write the reviewed records as a read-only static site instead.

examples:
  whyso serve
  whyso serve --port 8600 --no-open
  whyso serve --export site
"""

import os

from whyso.base.errors import UsageError
from whyso.base.messages import tr
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="0 takes a free one (default: the project's)")
    parser.add_argument("--no-open", action="store_true", help="print the address without opening a browser")
    parser.add_argument("--export", metavar="DIR", help="write a static site into DIR")
    parser.add_argument(
        "--language",
        choices=("en", "zh"),
        help="of the labels (default: the setting, else the browser's or the records')",
    )


def run(workspace: Workspace, options: Options) -> Reply:
    if options["export"] is None:
        from whyso.interfaces.web.server import serve

        setting = workspace.settings.language.replace("auto", "")
        serve(
            workspace, options["port"], options["language"] or setting, opens_browser=not options["no_open"]
        )
        return Reply(None, None)
    if not options["export"] or options["port"] is not None:
        raise UsageError("--export takes a folder, and no --port.")
    from whyso.interfaces.web.export import export

    folder = os.path.abspath(os.path.join(workspace.folder, options["export"]))
    count = export(workspace, folder, options["language"])
    start = os.path.join(folder, "index.html")
    return Reply(
        {"folder": folder, "entries": count},
        tr("Exported {count} entries. Open {path}", count=f"{count:,}", path=start),
    )
