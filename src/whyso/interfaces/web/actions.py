"""What the page may ask to have written.

A reply has `done`, the new entry's id by that of each card, and `fates`, which says why not for the others.
"""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from whyso.base.entries import Entry
from whyso.base.errors import UsageError
from whyso.base.messages import tr
from whyso.interfaces.web import entry_text, words
from whyso.operations.annotations.annotate import Annotation, annotate
from whyso.operations.daily import drafts
from whyso.operations.journal import rulings
from whyso.operations.promotion import promote
from whyso.operations.restore import restore
from whyso.operations.review import as_seen, stale, suggested_links
from whyso.operations.workspace import Workspace


class Order(NamedTuple):
    """A request's JSON. Each action reads the fields that it needs."""

    ids: list[str]
    seen: dict[str, str] | None = None  # each entry's fingerprint as shown; without it, only open ones count
    chosen: str = ""
    why: str = ""
    text: str = ""
    to: str = ""
    rule: int | None = None  # which of a note's statements to promote
    other: str = ""  # the other end of a suggested link, or the rival to uphold


def read(body: bytes) -> Order:
    try:
        order = Order(**json.loads(body))
        seen = (order.seen or {}).values()
        "".join((*order.ids, *seen, order.chosen, order.why, order.text, order.to, order.other)).encode()
        if order.ids and isinstance(order.ids, list) and isinstance(order.rule, int | None):
            return order
    except (ValueError, TypeError, AttributeError, RecursionError):
        pass
    raise UsageError(
        "Send a JSON object with a list of ids, and any of: {keys}.", keys=", ".join(Order._fields[1:])
    )


def perform(workspace: Workspace, verb: str, order: Order) -> dict[str, Any]:
    done: dict[str, Entry] = {}
    # What goes into the records is in the project's language, whoever reads the page.
    with workspace.speaking():
        if verb == "preview":
            return _promote(workspace, order, dry_run=True).to_json()
        with suppress(rulings.ClosedError):  # the fates say more than the error does
            done = _write(workspace, verb, order) if verb != "fates" else {}
    fates = as_seen.fates(workspace, [id for id in order.ids if id not in done])
    reply = {"done": {id: entry.id for id, entry in done.items()}, "closed": not done}
    return reply | {"fates": {id: _told(fate) for id, fate in fates.items()}}


def _write(workspace: Workspace, verb: str, order: Order) -> dict[str, Entry]:
    id, seen = order.ids[0], order.seen or {}
    if verb == "confirm":
        return as_seen.confirm(workspace, {id: seen.get(id, "") for id in order.ids})
    if verb in ("restore", "forget"):
        return {entry.id: entry for entry in restore(workspace, [id], forget=verb == "forget")}
    with as_seen.unchanged(workspace, id, seen.get(id, "")) as holder:
        return {id: _write_one(holder, verb, order)}


def _write_one(holder: Workspace, verb: str, order: Order) -> Entry:
    id, chosen, why = order.ids[0], order.chosen, order.why
    match verb:
        case "revise":
            return rulings.revise(holder, id, chosen=chosen, why=why, only_open=id not in (order.seen or {}))
        case "answer":
            return rulings.answer(holder, id, chosen=chosen, why=why, only_open=True)
        case "retract":
            return rulings.retract(holder, id, why=why, by="human")
        case "outcome":
            return rulings.outcome(holder, id, order.text)
        case "uphold":
            return rulings.confirm(holder, order.other, only_open=True)[0]
        case "keep":
            return stale.keep(holder, id)
        case "accept" | "dismiss":
            if as_seen.fates(holder, [id])[id].word == "closed":
                raise rulings.ClosedError("{id} is already accepted or dismissed.", id=id)
            return (drafts.accept if verb == "accept" else drafts.dismiss)(holder, id)[0]
        case "promote":
            promoted = _promote(holder, order, dry_run=False)
            return promoted.entry or promoted.source
        case "pin" | "unpin":
            return annotate(holder, Annotation(id, pin=verb == "pin"), by="human").entries[0]
        case "link":
            return suggested_links.accept(holder, id, order.other)
    raise UsageError("There is no such action.")


def _promote(workspace: Workspace, order: Order, *, dry_run: bool) -> promote.Promoted:
    return promote.promote(
        workspace, order.ids[0], to=order.to, text=order.text, rule=order.rule, dry_run=dry_run
    )


def _told(fate: as_seen.Fate) -> dict[str, str]:
    """`seen` is given for a ruling that the person may go on to replace."""
    word, entry = fate
    notice = tr("{what}. Nothing was written, and your text is kept.", what=words.fates()[word])
    told = {"word": word, "notice": notice, "id": entry.id if entry else "", "told": ""}
    if entry and word == "closed":
        said = " — ".join(filter(None, (entry_text.choice(entry), entry.reason)))
        who = entry_text.decider(entry) if entry.state.is_current else words.state(entry.state)
        told["told"] = ": ".join(filter(None, (who, said)))
        told["seen"] = as_seen.fingerprint(entry) if entry.state.is_current else ""
    return told
