"""The long-session guard, judged from the session's own text so that it needs no other state."""

from typing import NamedTuple

from whyso.base.messages import tr
from whyso.base.vocabulary import State
from whyso.formats.session.parse import Session

NOTE_AFTER, CHECKPOINT_AFTER, SAVE_AFTER = 10, 13, 15
PAUSE_ROUNDS, PAUSE_FILES = 15, 5
REARMS_AFTER = 5
FULL_FROM = 3  # files or tasks


class Guard(NamedTuple):
    round: int
    stage: str  # none, note, checkpoint, save or pause
    paused: bool
    save_due: bool
    file_count: int
    form: str  # compact or full
    is_open: bool

    @property
    def advice(self) -> str:
        """What the agent must do now; empty if nothing."""
        if self.paused:
            return tr(
                "⛔ PAUSE: {rounds} rounds and {files} changed files. Change nothing more,"
                " save the session, and ask the user whether to go on.",
                rounds=self.round,
                files=self.file_count,
            )
        if self.save_due:
            return tr(
                "Round {round}: a full save is due. Save the session, and suggest a new one.",
                round=self.round,
            )
        return ""


def guard(session: Session) -> Guard:
    rounds, files, is_open = session.round_count, len(session.files), session.state != State.COMPLETED

    def is_armed(last: int) -> bool:
        return is_open and (not last or rounds >= last + REARMS_AFTER)

    paused = rounds >= PAUSE_ROUNDS and files >= PAUSE_FILES and is_armed(session.lifted_at)
    save_due = paused or (rounds > SAVE_AFTER and is_armed(session.saved_at))
    stages = (("save", SAVE_AFTER), ("checkpoint", CHECKPOINT_AFTER), ("note", NOTE_AFTER))
    stage = "pause" if paused else next((name for name, after in stages if rounds > after), "none")
    form = "full" if max(files, len(session.tasks)) >= FULL_FROM else "compact"
    return Guard(rounds, stage, paused, save_due, files, form, is_open)
