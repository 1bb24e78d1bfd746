"""The library: every operation as a method, under the verb that the CLI and MCP use."""

from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError, WhysoError
from whyso.operations import (
    backfill,
    browse,
    candidates,
    check,
    daily,
    doctor,
    drafts,
    handoff,
    merge,
    promote,
    recall,
    record,
    redact,
    resume,
    rulings,
    semantic,
    session,
    setup,
    why,
    wrap,
)
from whyso.operations.assist import own_session
from whyso.operations.workspace import Workspace

__all__ = ["Entry", "Project", "RefusedError", "UsageError", "WhysoError"]


class Project(Workspace):
    """The project that a folder lies in.

    >>> project = Project("path/to/repository")
    >>> project.record("How long do we cache?", chosen="5m", why="Read-only page", reversible=True).verdict
    'assume'
    """

    record = record.record
    recall = recall.recall
    list = browse.list_entries
    show = browse.show
    review = browse.review
    confirm = rulings.confirm
    revise = rulings.revise
    answer = rulings.answer
    outcome = rulings.outcome
    note = daily.note
    wrap = wrap.wrap
    candidates = candidates.candidates
    promote = promote.promote
    backfill = backfill.backfill
    accept = drafts.accept
    dismiss = drafts.dismiss
    session_start = own_session.start
    session_round = session.add_round
    session_save = session.save
    session_close = session.close
    resume = resume.resume
    handoff = handoff.handoff
    check = check.check
    merge = merge.merge
    redact = redact.redact
    why = why.why
    semantic_on = semantic.turn_on
    semantic_off = semantic.turn_off
    semantic_status = semantic.status
    init = setup.init
    doctor = doctor.doctor
