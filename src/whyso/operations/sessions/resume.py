"""`resume`: what was being done, why, and what comes next, for an agent that has lost its place."""

import re
import time
from typing import Any

from whyso.base import secrets
from whyso.base.vocabulary import Layer, State
from whyso.formats.session import routing, summary_table
from whyso.formats.session.parse import Session
from whyso.index.catalog import Filter
from whyso.operations.journal import follow_through
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.sessions import branches
from whyso.operations.sessions.inputs import CITATION
from whyso.operations.sessions.length_guard import guard
from whyso.operations.sessions.resume_text import Context, resume_text
from whyso.operations.sessions.store import Store, block_in, daily_file, index_file, session_id
from whyso.operations.sessions.unfinished import FoundSession, Survey, found_session, survey
from whyso.operations.sessions.update import asking, resolved
from whyso.operations.workspace import Workspace

_DAILY_ENTRIES = 3
_ESCALATIONS = 20
_LAST_ROUNDS = 5
_GOALS = 20


class Resumed(Context):
    @property
    def text(self) -> str:
        """In the user's language, framed as data, within 2,000 tokens."""
        return resume_text(self)

    def to_json(self) -> dict[str, Any]:
        found, last, chosen, session = self.survey, self.survey.last_finished, self.chosen, self.session
        return {
            "unfinished": [
                each.to_json() | ({"goal": each.goal} if at < _GOALS else {})
                for at, each in enumerate(found.unfinished)
            ],
            "session": _session_json(chosen, session, self.path) if chosen and session else None,
            "last_finished": last and last.to_json() | {"goal": last.goal},
            "problems": [
                each.to_json() for each in (*found.unfinished, *found.open_in_index) if each.problem
            ],
            "unreadable": [secrets.safe(message) for message in found.unreadable],
            "daily": [entry.to_json() for entry in self.daily],
            "escalations": [entry.to_json() for entry in self.escalations],
            "escalation_count": self.escalation_count,
            "assumptions": [entry.to_json() for entry in self.assumptions],
            "to_carry_out": [entry.to_json() for entry in self.rulings],
            "merged": [each.id for each in found.merged],
            "text": self.text,
        }


def _session_json(chosen: FoundSession, session: Session, path: str) -> dict[str, Any]:
    return {
        **chosen.to_json(),
        **guard(session)._asdict(),
        "path": path,
        "branch": session.branch,
        "intent": session.intent,
        "goal": session.goal,
        "summary": session.summary,
        "rounds": [each._asdict() for each in session.rounds[-_LAST_ROUNDS:]],
        "decisions": session.decisions,
        "files": session.files,
        "tasks": [each._asdict() for each in session.tasks.values()],
        "followups": [each._asdict() for each in session.followups.values()],
        "reports": session.reports,
        "handoff": session.handoff,
        # Nothing shows that a stored row's source was read back, so even a strong one needs confirming.
        "routing": [
            {**fields, "weak": routing.is_weak(fields), "needs_confirmation": True}
            for fields in map(routing.fields, session.routing)
        ],
    }


def resume(workspace: Workspace, id: str = "") -> Resumed:
    """Every unfinished session but the caller's, with the details of the one named, or of the only one."""
    store = Store(workspace)
    found = survey(store)
    own = asking(workspace)
    has_own = any(each.id == own for each in found.unfinished)
    found = found._replace(unfinished=[each for each in found.unfinished if each.id != own])
    only = found.unfinished[0] if len(found.unfinished) == 1 else None
    chosen = _named(store, found, resolved(workspace, id)) if id else only
    shown = chosen or (None if found.unfinished else found.last_finished)
    session = Session(shown.block.masked()) if shown and shown.block else None
    began = time.strftime("%Y-%m-%d %H:%M", time.localtime(chosen.began)) if chosen else ""
    assumptions = branches.assumptions(workspace, chosen.branch, began) if chosen else []
    with workspace.index.open(("journal", "staged", "annotations", "daily")) as catalog:
        names = re.findall(CITATION, " ".join(session.decisions[-100:])) if session else []
        cited = {name: catalog.in_force(named[0]) for name in names if (named := catalog.named(name))}
        latest = catalog.newest(Filter(layers=[Layer.DAILY]), _DAILY_ENTRIES * 3)
        waiting = Filter(states=[State.ESCALATED])
        escalations, count = catalog.newest(waiting, _ESCALATIONS), catalog.count(waiting)
        rulings, lost = follow_through.pending(catalog), len(lost_entries(workspace, catalog))
    return Resumed(
        workspace=workspace,
        survey=found,
        chosen=chosen,
        session=session,
        path=shown.store.shown(daily_file(shown.identity)) if shown else "",
        has_own=has_own,
        cited=cited,
        daily=[entry for entry in latest if entry.state.is_current][:_DAILY_ENTRIES],
        escalations=escalations,
        escalation_count=count,
        assumptions=assumptions,
        rulings=rulings,
        lost_count=lost,
    )


def _named(store: Store, found: Survey, id: str) -> FoundSession:
    identity = session_id(id)
    for each in (*found.unfinished, *found.open_in_index):
        if each.identity == identity:
            return each
    store = store.with_session(identity)
    rows = summary_table.last_rows(store.read(index_file(identity.agent)), identity.day)
    block = block_in(store.read(daily_file(identity)), identity)
    return found_session(store, identity, block, rows.get((identity.day, identity.number), ""))
