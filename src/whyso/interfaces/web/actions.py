"""What the page may ask to have written. Each reply has `done`: the new entry's id by that of the card."""

import json
from typing import Any, NamedTuple

from whyso.base.errors import UsageError
from whyso.operations.journal import rulings
from whyso.operations.promotion import promote
from whyso.operations.review import inbox
from whyso.operations.workspace import Workspace


class Order(NamedTuple):
    """A request's JSON. Each action reads the fields that it needs."""

    ids: list[str]
    chosen: str = ""
    why: str = ""
    text: str = ""
    to: str = ""
    settled: bool = False  # the person saw that the entry was no longer open, and revises it all the same


def read(body: bytes) -> Order:
    try:
        order = Order(**json.loads(body))
        texts = (*order.ids, order.chosen, order.why, order.text, order.to)
        if order.ids and isinstance(order.ids, list) and isinstance(order.settled, bool):
            "".join(texts).encode()  # fails on anything but text
            return order
    except (ValueError, TypeError, RecursionError):
        pass
    raise UsageError(f"Send a JSON object with a list of ids, and any of: {', '.join(Order._fields[1:])}.")


def perform(workspace: Workspace, verb: str, order: Order) -> dict[str, Any]:
    id, chosen, why = order.ids[0], order.chosen, order.why
    match verb:
        case "confirm":
            return {"done": {id: entry.id for id, entry in inbox.confirm_open(workspace, order.ids).items()}}
        case "preview":
            return promote.promote(workspace, id, to=order.to, text=order.text, dry_run=True).to_json()
        case "promote":
            promoted = promote.promote(workspace, id, to=order.to, text=order.text)
            entry = promoted.entry or promoted.source
        case "revise":
            entry = rulings.revise(workspace, id, chosen=chosen, why=why, only_open=not order.settled)
        case "answer":
            entry = rulings.answer(workspace, id, chosen=chosen, why=why, only_open=True)
        case "accept" | "dismiss":
            entry = inbox.close_draft(workspace, id, is_accepted=verb == "accept")
        case "outcome":
            entry = rulings.outcome(workspace, id, order.text)
        case _:
            raise UsageError("There is no such action.")
    return {"done": {id: entry.id}}
