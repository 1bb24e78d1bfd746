"""What a file's text would be after an edit."""

from whyso.base.files import plain_newlines
from whyso.hosts.common.events import Edit


def applied(text: str, edit: Edit) -> str | None:
    """None if the text that the edit replaces is not there."""
    if edit.deletes:
        return ""
    if edit.content is not None:
        return plain_newlines(edit.content)
    for swap in edit.swaps:
        old, new = map(plain_newlines, swap)
        if not old:
            text = text.removesuffix("\n") + "\n" + new
        elif old in text:
            text = text.replace(old, new, -1 if edit.everywhere else 1)
        elif old.strip() in text:
            text = text.replace(old.strip(), new.strip(), 1)
        elif old.strip() not in new:
            return None
    return text
