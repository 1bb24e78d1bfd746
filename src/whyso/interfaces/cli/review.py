"""Work through what waits for a person: escalations first, then assumptions, oldest first.

On a terminal it takes one key for each entry. Elsewhere it prints the queue.

examples:
  whyso review
  whyso review --json
"""

import sys

from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Reply
from whyso.operations.lookup.browse import review
from whyso.operations.workspace import Workspace


def run(workspace: Workspace, options: Options) -> Reply:
    queue = review(workspace)

    def text() -> str:
        if sys.stdout.isatty() and not shared.is_relayed():
            from whyso.interfaces.cli.review_prompt import walk

            return walk(workspace, queue)
        return f"{display.cards(queue)}\nClose these with `whyso confirm`, `whyso revise` or `whyso answer`."

    return shared.entries_reply(queue, text, "Nothing waits for review.")
