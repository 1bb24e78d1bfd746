"""What a person's ruling covers: the choice that they saw, with the danger that they were told of."""

import re
from collections.abc import Collection

from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.formats import choices


def covers(ruling: Entry, risks: Collection[str], *, is_irreversible: bool) -> bool:
    """Whether a ruling for a choice also approves it with these risks."""
    seen = set(ruling.fields.get("Risk", "").replace(",", " ").split())
    if risks:
        return ruling.by_person and seen.issuperset(risks)
    # Reviewing what an agent called reversible says nothing of doing it for good.
    only_reviewed = not ruling.by_person or ("Supersedes" in ruling.fields and "Answers" not in ruling.fields)
    return not (is_irreversible and only_reviewed and not seen)


def approves(ruling: Entry, command: str) -> bool:
    """Whether a person's ruling in force says to run a shell command, or says yes to running it."""
    if not (ruling.by_person and ruling.state.is_in_force):
        return False
    said = [ruling.choice, ruling.fields.get("Original choice", "")]
    if choices.is_yes(said[1] or said[0]):
        said.append(ruling.fields.get("Question", ""))
    return any(_says_to_run(one_line(text), one_line(command)) for text in said)


def _says_to_run(text: str, command: str) -> bool:
    """The whole command and no more: approving `rm -rf build/tmp` approves no `rm -rf build`."""
    ends = r"(?=[`'\"]|[.?!。？]?$|[,;，；]|\.\s)"
    found = re.search(rf"(?<![\w/.-]){re.escape(command)}{ends}", text)
    return bool(found) and not choices.refuses(text.replace(command, " "))
