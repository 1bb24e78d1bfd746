"""What the page may ask to have written. Each reply has `done`: the new entry's id by that of the card."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from whyso.base.errors import UsageError
from whyso.operations.journal import rulings
from whyso.operations.promotion import promote
from whyso.operations.review import inbox
from whyso.operations.workspace import Workspace

Result = dict[str, Any]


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


def _confirm(workspace: Workspace, order: Order) -> Result:
    return {"done": {id: entry.id for id, entry in inbox.confirm_open(workspace, order.ids).items()}}


def _revise(workspace: Workspace, order: Order) -> Result:
    id = order.ids[0]
    entry = rulings.revise(workspace, id, chosen=order.chosen, why=order.why, only_open=not order.settled)
    return {"done": {id: entry.id}}


def _answer(workspace: Workspace, order: Order) -> Result:
    id = order.ids[0]
    entry = rulings.answer(workspace, id, chosen=order.chosen, why=order.why, only_open=True)
    return {"done": {id: entry.id}}


def _close_draft(workspace: Workspace, order: Order, *, is_accepted: bool) -> Result:
    return {"done": {order.ids[0]: inbox.close_draft(workspace, order.ids[0], is_accepted=is_accepted).id}}


def _outcome(workspace: Workspace, order: Order) -> Result:
    return {"done": {order.ids[0]: rulings.outcome(workspace, order.ids[0], order.text).id}}


def _preview(workspace: Workspace, order: Order) -> Result:
    """What `_promote` would add."""
    return promote.promote(workspace, order.ids[0], to=order.to, text=order.text, dry_run=True).to_json()


def _promote(workspace: Workspace, order: Order) -> Result:
    promoted = promote.promote(workspace, order.ids[0], to=order.to, text=order.text)
    return {"done": {order.ids[0]: (promoted.entry or promoted.source).id}}


BY_VERB: dict[str, Callable[[Workspace, Order], Result]] = {
    "confirm": _confirm,
    "revise": _revise,
    "answer": _answer,
    "accept": partial(_close_draft, is_accepted=True),
    "dismiss": partial(_close_draft, is_accepted=False),
    "outcome": _outcome,
    "preview": _preview,
    "promote": _promote,
}
