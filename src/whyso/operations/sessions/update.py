"""Keeping a session's summary: `start`, `add_round`, `save` and `close`, and `status` to ask about one.

Text is only added. Secrets are masked rather than refused, since hooks write this record unattended. The
daily file is written before the index, and each is replaced whole, so a kill costs at most an index row.
"""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from whyso.base import git_state, layout
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError
from whyso.base.vocabulary import State
from whyso.formats.session import parse, summary_table
from whyso.formats.session.blocks import Block, SessionId, blocks, next_number
from whyso.formats.session.edit import Editor, link, new_block
from whyso.formats.session.escaping import words
from whyso.formats.session.parse import Session
from whyso.formats.session.routing import cells
from whyso.operations import callers, conversation, staging
from whyso.operations.sessions import inputs, length_guard
from whyso.operations.sessions.inputs import LONGEST, Files
from whyso.operations.sessions.intent import checked, guess_intent
from whyso.operations.sessions.items import add_items
from whyso.operations.sessions.length_guard import Guard, guard
from whyso.operations.sessions.store import Store, agent_name, block_in, daily_file, index_file, session_id
from whyso.operations.workspace import Workspace

CURRENT = "current"
_USER_LENGTH, _DID_LENGTH = 200, 400


class SavedSession(NamedTuple):
    """A session as a write left it."""

    identity: SessionId
    guard: Guard
    block: Block
    path: str
    line: int

    @property
    def id(self) -> str:
        return str(self.identity)

    @property
    def paused(self) -> bool:
        return self.guard.paused

    @property
    def entry(self) -> Entry:
        return parse.entry(self.id, Session(self.block.masked()), self.identity.day, self.path, self.line)

    def to_json(self) -> dict[str, Any]:
        return {**self.entry.to_json(), **self.guard._asdict(), "advice": self.guard.advice}


def start(workspace: Workspace, agent: str, intent: str = "", summary: str = "") -> SavedSession:
    """Open today's next session for an agent. With no `intent`, it is guessed from the summary."""
    store, now = Store(workspace), time.localtime()
    intent = checked(intent) if intent else guess_intent(summary)
    summary = words(summary, LONGEST)
    identity = SessionId(agent_name(agent), time.strftime("%Y-%m-%d", now), "")
    written = ""

    def add_block(text: str) -> str:
        nonlocal identity, written
        elsewhere = {number for other in store.others() for number in other.numbers(identity)}
        identity = identity._replace(number=next_number(text, elsewhere))
        gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
        editor = Editor(new_block(identity.number, now, intent, summary))
        _note_branch(workspace, "", editor)
        written = text + gap + editor.text
        return written

    def add_both(index: str) -> str:
        # Inside the index's own rewrite, so that an unreadable index stops everything.
        store.rewrite(daily_file(identity), add_block)
        event = summary_table.event(identity, time.strftime("%H:%M", now), intent, summary, "", "🔄")
        return summary_table.with_event(index, event, identity.agent, store.home.project)

    with store.locked(daily_file(identity), index_file(identity.agent)):
        store.rewrite(index_file(identity.agent), add_both)
    return _saved(store, identity, written, blocks(written)[-1])


def add_round(
    workspace: Workspace,
    id: str,
    *,
    user: str = "",
    did: str = "",
    files: Files = (),
    automatic: bool = False,
) -> SavedSession:
    """Add a row for one message of the user's. `files` are those changed: paths, or their kinds by path.

    A hook's `automatic` row is also taken by a session that the agent closed in the course of that round.
    """
    user, did = words(user, _USER_LENGTH), words(did, _DID_LENGTH)
    changed = inputs.changes(workspace, files)

    def edit(session: Session, editor: Editor) -> None:
        if session.state == State.COMPLETED and not automatic:
            raise RefusedError("Session {id} is closed. Go on in a new one: `whyso session start`.", id=id)
        # A turn that ends on the default branch may have just merged the session's own.
        if not automatic or git_state.branch(workspace.layout.git_dir) not in staging.default_branches(
            workspace
        ):
            _note_branch(workspace, session.branch, editor)
        number = session.round_count + 1
        editor.round(number, user, did, _merged(session, changed))
        if number > length_guard.NOTE_AFTER and number % length_guard.REARMS_AFTER == 1:
            editor.note_round(number, parse.LONG)
        _checkpoint(session, editor, changed, is_due=number > length_guard.CHECKPOINT_AFTER)

    return _edit(*_located(workspace, id), edit)


def save(
    workspace: Workspace,
    id: str,
    *,
    summary: str = "",
    intent: str = "",
    decisions: Sequence[str] = (),
    followups: Sequence[str] = (),
    reports: inputs.Paths = (),
    tasks: Sequence[str] = (),
    done: Sequence[str] = (),
    files: Files = (),
    routing: Mapping[str, str] | Iterable[str] = (),
    automatic: bool = False,
) -> SavedSession:
    """Add what the session does not hold yet. This ends a hard pause, unless it is a hook's `automatic` save.

    `done` names finished tasks and follow-ups, by label (`T2`, `1`) or text.
    """
    store, identity = _located(workspace, id)
    summary, intent = words(summary, LONGEST), intent and checked(intent)
    changed = inputs.changes(workspace, files)
    decided = inputs.cited(workspace, inputs.texts(decisions))
    links = [inputs.report_link(workspace, report, store, identity) for report in inputs.texts(reports)]

    def edit(session: Session, editor: Editor) -> None:
        _note_branch(workspace, session.branch, editor)
        if intent and intent != session.intent:
            editor.intent(intent)
        if summary and [summary] != session.summaries[-1:]:
            editor.summary(summary)
        editor.reports([each for each in links if each not in session.reports])
        editor.decisions([each for each in decided if each not in session.decisions])
        add_items(session, editor, *map(inputs.texts, (tasks, followups, done)))
        if routing and [row := cells(routing)] != session.routing[-1:]:
            editor.routing(row)
        is_full = any((links, decided, followups, routing)) or len(session.tasks) >= length_guard.FULL_FROM
        is_due = is_full or session.round_count > length_guard.CHECKPOINT_AFTER
        news = _news(session.files, changed)
        if not _checkpoint(session, editor, changed, is_due=is_due) and news:
            editor.note_files(news)
        if not automatic:
            _note_save(session, editor, changed)

    return _edit(store, identity, edit)


def close(workspace: Workspace, id: str, *, summary: str = "") -> SavedSession:
    """Mark a session ✅ in its block and in the index, wherever it is not yet."""
    store, identity = _located(workspace, id)
    summary = words(summary, LONGEST)
    saved: list[SavedSession] = []

    def edit(session: Session, editor: Editor) -> None:
        if summary and [summary] != session.summaries[-1:]:
            editor.summary(summary)
        if session.state != State.COMPLETED:
            editor.close()

    def close_both(index: str) -> str:
        last = summary_table.last_rows(index, identity.day).get((identity.day, identity.number), "")
        if last and identity.number not in store.numbers(identity):
            # Only the index knows it, and `resume` would report it for ever.
            block = Block(identity.number, summary_table.summary_in(last), 0, "\n状态：✅")
            index_path = store.shown(index_file(identity.agent))
            saved.append(_saved(store, identity, "", block)._replace(path=index_path))
        else:
            saved.append(_edit_locked(store, identity, edit))
        if summary_table.state_in(last) == State.COMPLETED:
            return index
        event = _closing_event(store, identity, Session(saved[0].block))
        return summary_table.with_event(index, event, identity.agent, store.home.project)

    with store.locked(daily_file(identity), index_file(identity.agent)):
        store.rewrite(index_file(identity.agent), close_both)
    return saved[0]


def status(workspace: Workspace, id: str) -> Guard | None:
    """Whether a session is open or paused; None if there is no such session. It takes no lock."""
    store, identity = _located(workspace, id)
    found = blocks(store.read(daily_file(identity)))
    return next((guard(Session(block)) for block in found if block.number == identity.number), None)


def start_or_join(workspace: Workspace, agent: str, intent: str = "", summary: str = "") -> SavedSession:
    """Open a session, or give the one that hooks keep for this conversation a better goal and intent."""
    if id := current(workspace, agent.strip().lower()):
        return save(workspace, id, intent=intent, summary=summary, automatic=True)
    return start(workspace, agent, intent, summary)


def current(workspace: Workspace, agent: str = "") -> str:
    """The id of the open session that hooks keep for the calling conversation; empty if there is none."""
    found = conversation.live(workspace.root, callers.host_session(workspace), agent)
    state = status(workspace, found.summary) if found and found.summary else None
    return found.summary if found and state and state.is_open else ""


def asking(workspace: Workspace) -> str:
    """The same, but only if the host says which conversation calls: a guess could be the interrupted one."""
    session = callers.host_session(workspace)
    return conversation.Conversation.of(workspace.root, session).summary if session else ""


def resolved(workspace: Workspace, id: str) -> str:
    """A session's id, with `current` standing for this conversation's."""
    if id.strip().lower() == CURRENT and not (id := current(workspace)):
        raise RefusedError(
            "No hook keeps a session for this conversation. Open one with `whyso session start`."
        )
    return id


def _located(workspace: Workspace, id: str) -> tuple[Store, SessionId]:
    identity = session_id(resolved(workspace, id))
    return Store(workspace).with_session(identity), identity


def _edit(store: Store, identity: SessionId, edit: Callable[[Session, Editor], None]) -> SavedSession:
    with store.locked(daily_file(identity)):
        return _edit_locked(store, identity, edit)


def _edit_locked(store: Store, identity: SessionId, edit: Callable[[Session, Editor], None]) -> SavedSession:
    results: list[tuple[str, Block]] = []

    def change(text: str) -> str:
        block = block_in(text, identity)
        editor = Editor(block.text)
        edit(Session(block), editor)
        results.append((text, edited := block._replace(text=editor.text)))
        return text[: block.start] + edited.text + text[block.start + len(block.text) :]

    store.rewrite(daily_file(identity), change)
    return _saved(store, identity, *results[0])


def _saved(store: Store, identity: SessionId, text: str, block: Block) -> SavedSession:
    judged = guard(Session(block))
    store.note_activity(identity, is_open=judged.is_open)
    line = text.count("\n", 0, block.start) + 1
    return SavedSession(identity, judged, block, store.shown(daily_file(identity)), line)


def _note_branch(workspace: Workspace, noted: str, editor: Editor) -> None:
    if (branch := words(git_state.branch(workspace.layout.git_dir), 250).replace("<!--", "")) not in (
        "",
        noted,
    ):
        editor.branch(branch)


def _merged(session: Session, changed: Mapping[str, str]) -> dict[str, str]:
    """A file that the session made is still new after another edit."""
    return {
        path: "new" if change == "changed" and session.files.get(path) == "new" else change
        for path, change in changed.items()
    }


def _news(known: Mapping[str, str], changed: Mapping[str, str]) -> dict[str, str]:
    return {
        path: change
        for path, change in changed.items()
        if known.get(path) != change and (known.get(path), change) != ("new", "changed")
    }


def _checkpoint(session: Session, editor: Editor, changed: Mapping[str, str], *, is_due: bool) -> bool:
    """Bring the checkpoint up to date if the session has or needs one, and say whether so."""
    every = session.files | _merged(session, changed)
    if not (is_due or session.checkpoint or len(every) >= length_guard.FULL_FROM):
        return False
    editor.checkpoint(_news(session.checkpoint, every))
    return True


def _note_save(session: Session, editor: Editor, changed: Mapping[str, str]) -> None:
    session.files |= changed
    before = guard(session)
    is_long = before.round > length_guard.SAVE_AFTER and before.round != session.saved_at
    if before.paused or (is_long and before.is_open):
        editor.note_round(before.round, parse.SAVED + parse.PAUSE_LIFTED if before.paused else parse.SAVED)


def _closing_event(store: Store, identity: SessionId, session: Session) -> str:
    clock = time.strftime("%H:%M") if time.strftime("%Y-%m-%d") == identity.day else ""
    index_folder = os.path.dirname(store.absolute(index_file(identity.agent)))
    report = ""
    for written in session.reports:
        # DevCodex takes only links to what exists inside the active root.
        if target := re.search(r"\]\((?:<([^>]+)>|([^ )]+))\)", written[:LONGEST]):
            path = os.path.normpath(os.path.join(index_folder, "tasks", target[1] or target[2]))
            if layout.is_within(store.home.active_root, path) and os.path.isfile(path):
                relative = os.path.relpath(path, index_folder).replace(os.sep, "/")
                report = link(os.path.basename(path), relative)
    return summary_table.event(identity, clock, session.intent, session.summary, report, "✅")
