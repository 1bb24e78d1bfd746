"""Enter drafts in today's reviewed log. The flags are those of `note`, and replace a draft's fields.

examples:
  whyso accept 9m4hzr2b 3fv8w1tc
  whyso accept 9m4hzr2b --topic "Cache TTL" --why "An hour showed stale alerts."
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import note, shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.daily.drafts import accept
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="drafts, as `whyso list --state draft` shows")
    parser.add_argument("--topic", default="", metavar="TEXT", help="a few words for the heading")
    note.content_flags(parser)


def run(workspace: Workspace, options: Options) -> Reply:
    return shared.written_reply(accept(workspace, *options.pop("ids"), **options), tr("Accepted"))
