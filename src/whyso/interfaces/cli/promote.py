"""List what may deserve long-term memory, with its sources, or promote one entry.

L1 is one line among the rules that every task sees, L2 a lasting fact, L3 a procedure, and adr the
project's next architecture decision record. Nothing is promoted on its own.

examples:
  whyso promote
  whyso promote 9m4hzr2b --to L1 --text "Never import before the gauge's clock is checked"
  whyso promote 3fv8w1tc --to adr --dry-run
"""

from whyso.base.errors import UsageError
from whyso.base.text import shorten
from whyso.interfaces.cli import display
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations.promotion.candidates import Candidate, candidates, stale_texts
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", default="", metavar="ID", help="the entry to promote")
    parser.add_argument("--to", default="", metavar="L1|L2|L3|adr", help="where to")
    parser.add_argument("--text", default="", help="the rule or fact, in other words than the entry's")
    parser.add_argument("--dry-run", action="store_true", help="show the change without making it")


def run(workspace: Workspace, options: Options) -> Reply:
    if not options["id"]:
        if options["to"]:
            raise UsageError("Name the entry to promote. `whyso promote` lists the candidates.")
        return _listing(workspace)
    from whyso.operations.promotion.promote import promote

    promoted = promote(workspace, **options)
    lines = []
    for change in promoted.changes:
        lines.append(styled(change.path, "bold"))
        lines += [styled(f"+ {line}", "green") for line in change.added.split("\n")]
    lines.append("Nothing was written." if options["dry_run"] else f"Promoted {promoted.source.id}.")
    return Reply(promoted.to_json(), "\n".join(lines))


def _listing(workspace: Workspace) -> Reply:
    found, stale = candidates(workspace), stale_texts(workspace)
    blocks = [_described(candidate) for candidate in found]
    blocks += [f"{styled('Stale', 'red')} {each.path}:{each.line}: {each.fields['Stale']}" for each in stale]
    data = {"candidates": [each.to_json() for each in found], "stale": [entry.to_json() for entry in stale]}
    return Reply(data, display.framed("\n\n".join(blocks)) if blocks else "No candidates for promotion.")


def _described(candidate: Candidate) -> str:
    lines = [styled(shorten(candidate.statement, 200), "bold"), f"  For {candidate.to}: {candidate.ground}"]
    lines += [f"  {each.id}  {each.date}  {each.path}:{each.line}" for each in candidate.sources[-10:]]
    return "\n".join([*lines, f"  whyso promote {candidate.entry.id} --to {candidate.to}"])
