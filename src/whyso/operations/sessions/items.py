"""A session's tasks and follow-ups. The last line about one gives its state."""

from collections.abc import Mapping

from whyso.base.errors import RefusedError
from whyso.formats.session.edit import Editor
from whyso.formats.session.parse import Item, Session


def add_items(
    session: Session, editor: Editor, tasks: list[str], followups: list[str], done: list[str]
) -> None:
    """Add the items that are new, and a line for each that is finished or taken up again."""
    for given in tasks:
        text = given.rstrip("✅🔄 ")
        known = _item_called(text, session.tasks)
        label = f"T{max((int(label[1:]) for label in session.tasks), default=0) + 1}"
        item = (known or Item(label, text.removeprefix(f"{label} "), False))._replace(
            done=given.endswith("✅")
        )
        if not known or (item != known and text != given):
            editor.task(item, is_new=not known)
            session.tasks[item.label] = item
    for text in followups:
        known = session.followups.get(text)
        if not known or known.done:
            session.followups[text] = Item(
                (known and known.label) or str(len(session.followups) + 1), text, False
            )
            editor.followups([session.followups[text]])
    for name in done:
        task, followup = _item_called(name, session.tasks), _item_called(name, session.followups)
        if task and not task.done:
            editor.task(task._replace(done=True), is_new=False)
        if followup and not followup.done:
            editor.followups([followup._replace(done=True)])
        if not task and not followup:
            raise RefusedError(
                "No task or follow-up is called {name}. `whyso resume ID` lists them.", name=repr(name[:80])
            )


def _item_called(name: str, items: Mapping[str, Item]) -> Item | None:
    return next(
        (item for item in items.values() if name in (item.label, item.text, f"{item.label} {item.text}")),
        None,
    )
