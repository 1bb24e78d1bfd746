"""List what may deserve long-term memory, with its sources, or promote one entry.

L1 is one line among the rules that every task sees, L2 a lasting fact, L3 a procedure, and adr the
project's next architecture decision record. Nothing is promoted on its own.

examples:
  whyso promote
  whyso promote 9m4hzr2b --to L1 --text "Never import before the gauge's clock is checked"
  whyso promote 3fv8w1tc --to adr --dry-run
"""

from whyso.base.errors import UsageError
from whyso.base.messages import tr
from whyso.base.text import shorten
from whyso.interfaces.cli import display
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations import inputs
from whyso.operations.promotion.candidates import Candidate, newest, stale_texts
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", default="", metavar="ID", help="the entry to promote")
    parser.add_argument("--to", default="", metavar="L1|L2|L3|adr", help="where to")
    parser.add_argument("--text", default="", help="the rule or fact, in other words than the entry's")
    parser.add_argument("--rule", type=int, metavar="N", help="which of a note's rules; 0 for its conclusion")
    parser.add_argument(
        "-n", type=int, default=20, help="how many candidates to list (default 20; 0 for all)"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the change without making it")


def run(workspace: Workspace, options: Options) -> Reply:
    most = inputs.how_many(options.pop("n"))
    if not options["id"]:
        if options["to"]:
            raise UsageError("Name the entry to promote. `whyso promote` lists the candidates.")
        return _listing(workspace, most)
    from whyso.operations.promotion.promote import promote

    promoted = promote(workspace, **options)
    lines = []
    for change in promoted.changes:
        lines.append(styled(change.path, "bold"))
        lines += [styled(f"+ {line}", "green") for line in change.added.split("\n")]
    lines.append(
        tr("Nothing was written.") if options["dry_run"] else tr("Promoted {id}.", id=promoted.source.id)
    )
    return Reply(promoted.to_json(), "\n".join(lines))


def _listing(workspace: Workspace, most: int) -> Reply:
    with workspace.index.open():
        (found, total), stale = newest(workspace, most), stale_texts(workspace)
    blocks = [_described(candidate) for candidate in found]
    if total > len(found):
        blocks.append(tr("{count} more: whyso promote -n 0", count=total - len(found)))
    blocks += [
        f"{styled(tr('Stale'), 'red')} {each.path}:{each.line}: {each.fields['Stale']}" for each in stale
    ]
    data = {"candidates": [each.to_json() for each in found], "stale": [entry.to_json() for entry in stale]}
    text = display.framed("\n\n".join(blocks)) if blocks else tr("No candidates for promotion.")
    return Reply(data | {"total": total}, text)


def _described(candidate: Candidate) -> str:
    lines = [styled(shorten(candidate.statement, 200), "bold")]
    lines.append("  " + tr("For {layer}: {ground}", layer=candidate.to, ground=candidate.ground))
    lines += [f"  {each.id}  {each.date}  {each.path}:{each.line}" for each in candidate.sources[-10:]]
    rule = f" --rule {candidate.rule}" if "Future rules" in candidate.entry.fields else ""
    return "\n".join([*lines, f"  whyso promote {candidate.entry.id} --to {candidate.to}{rule}"])
