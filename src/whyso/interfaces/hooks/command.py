"""Answer an agent host's hook: the event comes as JSON on stdin. It always exits with status 0.

`whyso init` registers it. A failure is left in .whyso/state/hook-failures.log, for `whyso doctor`.

example:
  whyso hook claude-code < event.json
"""

from whyso.hosts import MODULES
from whyso.interfaces.command import Parser


def arguments(parser: Parser) -> None:
    """For help and completion only: `entry.answer` runs before any parser could refuse a call."""
    parser.add_argument("host", choices=list(MODULES), metavar="HOST", help=", ".join(MODULES))
