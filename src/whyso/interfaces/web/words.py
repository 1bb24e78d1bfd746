"""The page's names for whyso's own terms. The other texts are in the templates."""

from whyso.base.messages import tr, translatable
from whyso.base.vocabulary import Layer, State

_LAYERS = {
    Layer.JOURNAL: translatable("Decision"),
    Layer.DAILY: translatable("Daily note"),
    Layer.ADR: "ADR",
    Layer.LOG: translatable("Decision log"),
    Layer.BACKFILL: translatable("Draft"),
    Layer.RULES: translatable("Rule"),
    Layer.FACTS: translatable("Fact"),
    Layer.SOP: translatable("Procedure"),
    Layer.SESSION: translatable("Session"),
    Layer.ANNOTATION: translatable("Annotation"),
    Layer.DOCS: translatable("Document"),
    Layer.COMMIT: translatable("Commit"),
}

_STATES = {
    State.ESCALATED: translatable("escalated"),
    State.CONFLICT: translatable("in conflict"),
    State.ASSUMED: translatable("assumed"),
    State.APPLIED: translatable("applied"),
    State.CONFIRMED: translatable("confirmed"),
    State.SUPERSEDED: translatable("superseded"),
    State.AMENDED: translatable("amended"),
    State.RETRACTED: translatable("retracted"),
    State.INCOMPLETE: translatable("incomplete"),
    State.DRAFT: translatable("draft"),
    State.PROPOSED: translatable("proposed"),
    State.REJECTED: translatable("rejected"),
    State.ACTIVE: translatable("active"),
    State.BLOCKED: translatable("blocked"),
    State.COMPLETED: translatable("completed"),
}

# Each action's button, and what is said once it is done.
_VERBS = {
    "confirm": (translatable("Confirm"), translatable("Confirmed")),
    "revise": (translatable("Revise"), translatable("Revised")),
    "answer": (translatable("Answer"), translatable("Answered")),
    "accept": (translatable("Accept"), translatable("Accepted")),
    "dismiss": (translatable("Dismiss"), translatable("Dismissed")),
    "promote": (translatable("Promote"), translatable("Promoted")),
    "outcome": (translatable("Add the outcome"), translatable("Outcome added")),
    "keep": (translatable("Keep"), translatable("Kept")),
    "uphold": (translatable("Uphold this one"), translatable("Overruled")),
    "retract": (translatable("Retract"), translatable("Retracted")),
    "restore": (translatable("Restore"), translatable("Restored")),
    "forget": (translatable("Let it go"), translatable("Let go")),
    "pin": (translatable("Pin"), translatable("Pinned")),
    "unpin": (translatable("Unpin"), translatable("Unpinned")),
    "link": (translatable("Accept the link"), translatable("Link accepted")),
}


def layer(name: Layer) -> str:
    return tr(_LAYERS[name])


def state(name: State) -> str:
    return tr(_STATES[name])


def verb(name: str) -> str:
    return tr(_VERBS[name][0])


def links() -> dict[str, str]:
    return {
        "supersedes": tr("replaces"),
        "confirms": tr("confirms"),
        "answers": tr("answers"),
        "reopens": tr("questions"),
        "amends": tr("amends"),
        "follows": tr("outcome of"),
        "restates": tr("promoted from"),
        "accepts": tr("accepts"),
        "dismisses": tr("dismisses"),
        "retracts": tr("retracts"),
    }


def groups() -> dict[str, tuple[str, str]]:
    """The title and hint of each part of the inbox."""
    return {
        "lost": (tr("Lost"), tr("Git or an editor removed these from the files. whyso kept a copy.")),
        "escalated": (tr("Escalations"), tr("An agent stopped to ask.")),
        "conflict": (tr("Conflicts"), tr("Rival decisions. Confirm the one that stands.")),
        "assumed": (tr("Assumptions"), tr("An agent went ahead on a default. Oldest first.")),
        "stale": (tr("Out of date"), tr("What these rest on is gone. They hold until you say otherwise.")),
        "draft": (tr("Drafts"), tr("Drawn from transcripts, and not yet reviewed.")),
        "candidate": (tr("Worth remembering"), tr("Candidates for long-term memory.")),
    }


def targets() -> dict[str, str]:
    return {"L1": tr("L1 rule"), "L2": tr("L2 fact"), "L3": tr("L3 procedure"), "adr": "ADR"}


def fates() -> dict[str, str]:
    """Why an entry was not ruled on, or has left the inbox."""
    return {
        "open": tr("This has changed since you saw it. Read it again"),
        "closed": tr("Someone else has just closed this"),
        "absent": tr("No longer in the files that are checked out"),
        "gone": tr("No longer waiting"),
    }


def for_scripts() -> dict[str, str]:
    return {name: tr(done) for name, (_, done) in _VERBS.items()} | {
        **fates(),
        "unreachable": tr(
            "The server does not answer, so this page may be out of date. Run whyso serve again."
        ),
        "restarted": tr(
            "The server has been restarted. Open the address that it printed, and this page goes on."
        ),
        "unchecked": tr("The queue cannot be checked"),
    }
