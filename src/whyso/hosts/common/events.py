"""What a host tells whyso, and what whyso answers."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

Payload = dict[str, Any]
Kind = Literal["start", "prompt", "before", "after", "reply", "compacting", "stop", "end"]

# Opens whatever whyso says to an agent, so that its own words are never taken for the user's.
VOICE = "whyso:"


class Edit(NamedTuple):
    """A change to one file. With neither `content` nor `swaps`, what it does to the text is unknown."""

    path: str
    content: str | None = None  # the whole new text
    swaps: Sequence[tuple[str, str]] = ()  # old and new; an empty old text appends
    everywhere: bool = False
    deletes: bool = False


class Question(NamedTuple):
    """One that the agent puts to the person with the host's own tool."""

    text: str
    options: Sequence[str] = ()
    answer: str = ""  # the chosen labels, joined by commas, and any note


class Event(NamedTuple):
    kind: Kind
    agent: str
    session: str  # the host's id for the conversation
    sender: str  # tells apart two installed hooks that both get the event
    subagent: str = ""  # the host's id for it; empty for the main agent
    text: str = ""  # the prompt, or the agent's reply; of a long one, its two ends
    may_continue: bool = True  # false once a stop hook has already prolonged the turn, or it was aborted
    # The rest is of tool calls.
    folder: str = ""  # where a command runs, if the host says. The paths of edits and reads include it
    edits: Sequence[Edit] = ()
    reads: Sequence[str] = ()
    command: str = ""  # of a shell tool
    failed: bool = False  # where the host tells a failed command apart
    questions: Sequence[Question] = ()
    plan_approved: bool = False
    tool: str = ""  # one of whyso's own, as `whyso_record`
    arguments: Mapping[str, object] = {}  # of that tool
    can_ask: bool = False  # whether `Answer.ask` would reach a person, or else stop the tool


class Answer(NamedTuple):
    context: str = ""
    deny: str = ""
    followup: str = ""
    ask: str = ""  # why the person should confirm the tool call
