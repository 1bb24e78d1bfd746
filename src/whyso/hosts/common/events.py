"""What a host tells whyso, and what whyso answers."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Payload = dict[str, Any]
Kind = Literal["start", "prompt", "before", "after", "reply", "compacting", "stop", "end"]

# Opens whatever whyso says to an agent, so that its own words are never taken for the user's.
VOICE = "whyso:"


class Edit(NamedTuple):
    """A change to one file. With neither `content` nor `swaps`, what it does to the text is unknown."""

    path: str  # as the host gave it
    content: str | None = None  # the whole new text
    swaps: Sequence[tuple[str, str]] = ()  # old and new; an empty old text appends
    everywhere: bool = False
    deletes: bool = False


class Event(NamedTuple):
    kind: Kind
    agent: str
    session: str  # the host's id for the conversation
    sender: str  # tells apart two installed hooks that both get the event
    text: str = ""  # the prompt, or the agent's reply
    edits: Sequence[Edit] = ()
    command: str = ""  # of a shell tool
    tool: str = ""
    may_continue: bool = True  # false once a stop hook has already prolonged the turn, or it was aborted


class Answer(NamedTuple):
    context: str = ""
    deny: str = ""
    followup: str = ""
