"""The words for layers, states and verdicts. Their values are public, in JSON and in flags."""

from enum import StrEnum


class Layer(StrEnum):
    """Where an entry comes from, in the order of trust."""

    JOURNAL = "journal"
    DAILY = "daily"
    ADR = "adr"
    LOG = "log"
    BACKFILL = "backfill"
    RULES = "rules"
    FACTS = "facts"
    SOP = "sop"
    SESSION = "session"
    DOCS = "docs"
    COMMIT = "commit"
    RAW = "raw"
    ANNOTATION = "annotation"  # adds to another entry, and is neither listed nor searched


SEARCHED_LAYERS = tuple(layer for layer in Layer if layer != Layer.ANNOTATION)
OWN_LAYERS = (Layer.JOURNAL, Layer.DAILY)  # whyso's append-only formats
REVIEWED_LAYERS = (*OWN_LAYERS, Layer.ADR, Layer.LOG)
LONG_TERM_LAYERS = (Layer.RULES, Layer.FACTS, Layer.SOP)


class State(StrEnum):
    ESCALATED = "escalated"
    CONFLICT = "conflict"
    ASSUMED = "assumed"
    APPLIED = "applied"
    CONFIRMED = "confirmed"
    SUPERSEDED = "superseded"
    AMENDED = "amended"
    RETRACTED = "retracted"
    INCOMPLETE = "incomplete"
    DRAFT = "draft"
    PROPOSED = "proposed"
    REJECTED = "rejected"
    ACTIVE = "active"
    BLOCKED = "blocked"
    COMPLETED = "completed"

    @property
    def is_open(self) -> bool:
        """Whether it is in the review queue."""
        return self in OPEN_STATES

    @property
    def stops_work(self) -> bool:
        return self in (State.ESCALATED, State.CONFLICT)

    @property
    def is_in_force(self) -> bool:
        """Whether an agent may act on it."""
        return self in (State.ASSUMED, State.APPLIED, State.CONFIRMED, State.AMENDED)

    @property
    def is_current(self) -> bool:
        """Whether it is in force or waits for a person, and so bears on new work."""
        return self.is_in_force or self.is_open

    @property
    def has_effect(self) -> bool:
        """Whether an entry that claims this state changes those that it links to."""
        return self not in (State.INCOMPLETE, State.DRAFT, State.PROPOSED, State.REJECTED, State.RETRACTED)


OPEN_STATES = (State.ESCALATED, State.CONFLICT, State.ASSUMED)  # the most urgent first


class Verdict(StrEnum):
    DECIDE = "decide"
    ASSUME = "assume"
    ESCALATE = "escalate"
    SKIP = "skip"
