"""The library: every operation as a method, under the verb that the CLI and MCP use."""

from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError, WhysoError
from whyso.operations import browse, candidates, daily, promote, recall, record, rulings, wrap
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
