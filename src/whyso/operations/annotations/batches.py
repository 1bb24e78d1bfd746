"""Annotating an existing log: the next entries that lack cues, and the JSON lines that come back."""

import json
from itertools import islice
from typing import Any, NamedTuple

from whyso.base.entries import Entry
from whyso.base.errors import UsageError
from whyso.base.messages import tr
from whyso.base.text import shorten
from whyso.formats import agent_text
from whyso.index.queries.annotations import places_without_cues
from whyso.operations.annotations.annotate import Annotation, private_paths
from whyso.operations.workspace import Workspace

_BATCH = 20
_LONGEST_TEXT = 1_200
_EXAMPLE = (
    '{"entry": "ID", "cues": ["...", "..."], "ruled_out": ["..."], "supersedes": ["ID"], "amends": ["ID"]}'
)


class Batch(NamedTuple):
    entries: list[Entry]
    remaining: int  # these included

    @property
    def text(self) -> str:
        """The entries, with instructions for an agent."""
        if not self.entries:
            return tr("Every entry has cues.")
        instructions = tr(
            "{count} of {remaining} entries that lack cues follow. Send one JSON line for each to"
            " `whyso annotate --from -`, then run `whyso annotate` for the next batch:\n{example}\n"
            "- cues: three or four phrases in other words than the entry's: the task or symptom that should"
            " bring it up, and one in the other language (English or Chinese).\n"
            "- ruled_out: the options that it rejects, by name.\n"
            "- supersedes, amends: earlier entries that it replaces or changes. Omit what does not apply.",
            count=len(self.entries),
            remaining=self.remaining,
            example=_EXAMPLE,
        )
        cards = (
            f"- {entry.id} ({entry.path}:{entry.line}) {shorten(entry.text, _LONGEST_TEXT)}"
            for entry in self.entries
        )
        return f"{instructions}\n" + agent_text.frame("\n".join(cards))

    def to_json(self) -> dict[str, Any]:
        return {
            "entries": [entry.to_json() for entry in self.entries],
            "remaining": self.remaining,
            "text": self.text,
        }


def next_batch(workspace: Workspace) -> Batch:
    """The first entries that lack cues, in the order of their files."""
    with workspace.index.open() as catalog:
        places = places_without_cues(catalog)
        private = private_paths(workspace, places.values())
        rows = [row for row, path in places.items() if path not in private]
        entries = catalog.by_rows(islice(rows, _BATCH))
    return Batch([entries[row] for row in rows[:_BATCH]], len(rows))


def read_lines(text: str) -> list[Annotation]:
    """JSON lines, each an object with `entry` and the other fields of `Annotation`."""
    return [_read(line, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _read(line: str, number: int) -> Annotation:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or not isinstance(given.get("entry"), str):
        raise UsageError(
            "Line {number} is not a JSON object such as {example}.", number=number, example=_EXAMPLE
        )
    for key, value in given.items():
        if key not in Annotation._fields:
            raise UsageError(
                "Line {number} has the key {key}. The keys are: {keys}.",
                number=number,
                key=repr(key[:40]),
                keys=", ".join(Annotation._fields),
            )
        items = value if isinstance(value, list) else [value]
        if value is not None and not (
            isinstance(value, bool) if key == "pin" else all(isinstance(item, str) for item in items)
        ):
            raise UsageError(
                "On line {number}, {key} has the wrong type: `pin` takes true or false, and the others text.",
                number=number,
                key=key,
            )
    return Annotation(**{key: value for key, value in given.items() if value is not None})
