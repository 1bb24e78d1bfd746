"""The library: every operation as a method, under the verb that the CLI and MCP use."""

from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError, WhysoError
from whyso.operations import handoff, redact
from whyso.operations.backfill import drafting as backfill
from whyso.operations.check import rules as check
from whyso.operations.daily import drafts, wrap
from whyso.operations.daily import note as daily
from whyso.operations.history import why
from whyso.operations.hooks import current_session as own_session
from whyso.operations.journal import record, rulings
from whyso.operations.lookup import browse, recall, semantic
from whyso.operations.merge import fold as merge
from whyso.operations.promotion import candidates, promote
from whyso.operations.sessions import resume
from whyso.operations.sessions import update as session
from whyso.operations.setup import doctor
from whyso.operations.setup import init as setup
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
