"""The text of `resume`: the urgent first, within a budget, and with a count of what was left out."""

from itertools import chain
from typing import NamedTuple

from whyso.base import git_state, secrets
from whyso.base.entries import Entry
from whyso.base.messages import tr, translatable
from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats import agent_text
from whyso.formats.session import routing
from whyso.formats.session.parse import Item, Session
from whyso.operations.line_budget import Part, shared_out
from whyso.operations.sessions.length_guard import guard
from whyso.operations.sessions.unfinished import FoundSession, Survey
from whyso.operations.workspace import Workspace

TOKENS = 2_000
# Kept back for the frame, the headings and the line on what was left out.
_RESERVE = 380

_PROBLEMS = {
    "no-block": translatable("{id} is open in the index, but missing from the daily file."),
    "no-status": translatable("{id}: its status is missing, so it may have been cut off (index: {indexed})."),
    "not-indexed": translatable("{id} is missing from the index."),
    "mismatch": translatable(
        "{id}: status mismatch. The index ({indexed}) disagrees with the daily file ({state}),"
        " which is trusted."
    ),
}
_STATES = {
    State.ACTIVE: translatable("active"),
    State.BLOCKED: translatable("blocked"),
    State.COMPLETED: translatable("completed"),
    State.INCOMPLETE: translatable("no status"),
    None: translatable("no row"),
}
_CHANGES = {
    "new": translatable("new"),
    "changed": translatable("changed"),
    "deleted": translatable("deleted"),
}
_WEAK = translatable(
    "Authority for {id} is weak ({basis}): it needs confirmation from the user before any change."
)
_UNVERIFIED = translatable(
    "Authority for {id} is unverified ({basis}): it needs confirmation from its source or the user."
)


class Context(NamedTuple):
    """What the text is made from."""

    workspace: Workspace
    survey: Survey
    chosen: FoundSession | None  # the session asked for, or the only unfinished one
    session: Session | None  # its content, else that of the last finished one if nothing is open
    path: str
    has_own: bool  # the caller has an open session, which the survey leaves out
    cited: dict[str, Entry]  # for each journal id among its decisions, the entry now in force
    daily: list[Entry]  # the latest first
    escalations: list[Entry]
    escalation_count: int
    assumptions: list[Entry]  # made since the chosen session began, and still open
    rulings: list[Entry]  # still to carry out
    lost_count: int


def tokens(text: str) -> float:
    """On the high side: three ASCII characters to a token, and one and a half tokens for a Chinese one."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 3 + (len(text.encode()) - plain) / 2


def resume_text(context: Context) -> str:
    with context.workspace.speaking(_users_words(context)):
        lines, parts = _opening(context), _parts(context)
        room = TOKENS - _RESERVE - tokens("\n".join(lines))
        missing = []
        for part, taken in zip(parts, shared_out(parts, room, lambda line: tokens(line) + 1), strict=True):
            if taken:
                lines += ["", f"## {part.title}", *taken]
            if part.total > len(taken):
                missing.append(f"{part.title.lower()} {part.total - len(taken)}")
        if missing:
            places = filter(None, [_cut(context.path, 60), "`whyso list --layer session`", "`whyso review`"])
            lines += [
                "",
                tr("Left out: {parts}. See {places}.", parts=", ".join(missing), places=", ".join(places)),
            ]
        return agent_text.frame(secrets.safe("\n".join(lines)))


def _users_words(context: Context) -> str:
    latest = [Session(each.block) for each in context.survey.unfinished[:3] if each.block]
    said = " ".join(
        text
        for session in ([context.session] if context.session else latest)
        for text in (*(each.user for each in session.rounds[:-6:-1]), session.goal)
    )
    return said.strip() or " ".join(entry.title for entry in (*context.daily, *context.escalations))


def _opening(context: Context) -> list[str]:
    found, chosen, lines = context.survey, context.chosen, []
    if not chosen and found.unfinished:
        several = tr(
            "{count} sessions are unfinished. Ask the user which to continue, then run `whyso resume ID`.",
            count=len(found.unfinished),
        )
        lines.append(several)
    elif not chosen and context.has_own:
        lines.append(tr("No session is unfinished but your own, which `whyso resume current` shows."))
    elif not chosen:
        lines.append(tr("No session is unfinished."))
    if found.merged:
        lines.append(
            tr(
                "Sessions left out, since their branches were merged or deleted: {count}.",
                count=len(found.merged),
            )
        )
    if context.lost_count:
        lines.append(
            tr(
                "Entries or sessions lost from the files: {count}. Run `whyso restore`.",
                count=context.lost_count,
            )
        )
    if context.session and (shown := chosen or found.last_finished):
        lines += _about(context, shown, context.session)
    return lines


def _about(context: Context, shown: FoundSession, session: Session) -> list[str]:
    facts = ", ".join(filter(None, (tr(_STATES[shown.state]), _cut(session.intent, 20))))
    if context.chosen:
        lines = [
            tr(
                "Session {id} ({facts}), at round {round}",
                id=shown.id,
                facts=facts,
                round=session.round_count,
            )
        ]
    else:
        lines = [
            tr(
                "Last finished: {id} ({facts}), at round {round}",
                id=shown.id,
                facts=facts,
                round=session.round_count,
            )
        ]
    if guard(session).paused:
        lines.append(
            tr("⛔ PAUSE: a long session. Change nothing until it is saved and the user says to go on.")
        )
    if session.branch == git_state.branch(context.workspace.layout.git_dir) != "":
        lines.append(tr("Branch: {branch}", branch=_cut(session.branch, 40)))
    elif session.branch:
        lines.append(tr("Branch: {branch}, which is not checked out here", branch=_cut(session.branch, 40)))
    if session.goal:
        lines.append(tr("Goal: {goal}", goal=_cut(session.goal, 150)))
    if session.summary != session.goal:
        lines.append(tr("Latest summary: {summary}", summary=_cut(session.summary, 200)))
    for fields in map(routing.fields, session.routing[-1:]):
        basis = _cut(f"{fields['authority']} / {fields['digestStrength']}", 20)
        caution = _WEAK if routing.is_weak(fields) else _UNVERIFIED
        lines.append(tr(caution, id=_cut(fields["instructionRefId"], 20), basis=basis))
    return lines


def _parts(context: Context) -> list[Part]:
    found = context.survey
    others = [each for each in found.unfinished if each is not context.chosen]
    known = [*filter(None, [context.chosen]), *others, *found.open_in_index]
    troubled = list({each.id: each for each in known if each.problem}.values())
    warnings = chain(map(_cut, found.unreadable), map(_problem, troubled))
    escalations = (f"{entry.id} {_cut(entry.title, 60)}" for entry in context.escalations)
    unfinished = Part(
        tr("Unfinished sessions"), len(others), map(_listed, others), 3 if context.chosen else 8
    )
    return [
        Part(tr("Warnings"), len(found.unreadable) + len(troubled), warnings, 2),
        Part(tr("Escalations waiting for a person"), context.escalation_count, escalations),
        Part(tr("Rulings to carry out"), len(context.rulings), map(_ruling, context.rulings)),
        Part(tr("Open assumptions"), len(context.assumptions), map(_call, context.assumptions)),
        *(_session_parts(context.session, context.cited) if context.session else [unfinished]),
        Part(tr("Latest conclusions"), len(context.daily), map(_conclusion, context.daily), 1),
        *([unfinished] if context.session else []),
    ]


def _session_parts(session: Session, cited: dict[str, Entry]) -> list[Part]:
    followups = [item for item in session.followups.values() if not item.done]
    tasks = sorted(session.tasks.values(), key=lambda item: item.done)
    rounds = (
        f"{each.number}. {_cut(each.user, 50)} → {_cut(each.did, 70)}{'' if each.finished else ' 🔄'}"
        for each in reversed(session.rounds)
    )
    files = (f"{_cut(path, 60)} ({tr(_CHANGES[how])})" for path, how in reversed(session.files.items()))
    card = (_cut(f"{name}: {value}") for name, value in session.handoff.items())
    decisions = (_decision(text, cited) for text in reversed(session.decisions))
    return [
        Part(tr("Follow-ups"), len(followups), map(_item, followups)),
        Part(tr("Tasks"), len(tasks), (f"{_item(item)} {'✅' if item.done else '🔄'}" for item in tasks)),
        Part(tr("Last rounds"), len(session.rounds), rounds, is_reversed=True),
        Part(tr("Handoff card"), len(session.handoff), card, 4),
        Part(tr("Decisions"), len(session.decisions), decisions, is_reversed=True),
        Part(tr("Files"), len(session.files), files, 8, is_reversed=True),
        Part(tr("Reports"), len(session.reports), map(_cut, session.reports[::-1]), 1, is_reversed=True),
    ]


def _problem(each: FoundSession) -> str:
    return tr(
        _PROBLEMS[each.problem], id=each.id, state=tr(_STATES[each.state]), indexed=tr(_STATES[each.indexed])
    )


def _listed(each: FoundSession) -> str:
    facts = (tr(_STATES[each.state]), each.to_json()["last_activity"], _cut(each.branch, 20))
    return f"{each.id} ({', '.join(filter(None, facts))}) {_cut(each.goal, 45)}"


def _call(entry: Entry) -> str:
    return f"{entry.id} {_cut(entry.title, 40)} → {_cut(entry.choice, 60)}"


def _ruling(entry: Entry) -> str:
    return f"{_call(entry)} ({_cut(entry.fields['Ref'], 40)})" if entry.fields.get("Ref") else _call(entry)


def _decision(text: str, cited: dict[str, Entry]) -> str:
    """A cited entry may have been reviewed or replaced since."""
    current = []
    for name, entry in cited.items():
        if name in text:
            choice = _cut(entry.choice, 40)
            choice = choice if entry.id == name else tr("now {id}: {choice}", id=entry.id, choice=choice)
            current.append(f"→ {choice} [{agent_text.standing(entry)}]")
    return " ".join([_cut(text), *current[:2]])


def _conclusion(entry: Entry) -> str:
    steps = [line.strip().removeprefix("- ") for line in entry.fields.get("Next steps", "").split("\n")]
    upcoming = "; ".join(filter(None, steps))
    line = f"{entry.date} {_cut(entry.title, 25)} ({entry.id}): {_cut(entry.choice, 80)}"
    return f"{line}\n  {tr('Next: {work}', work=_cut(upcoming, 80))}" if upcoming else line


def _cut(text: str, most_tokens: int = 90) -> str:
    line = shorten(text, most_tokens * 3)
    while (cost := tokens(line)) > most_tokens + 2:
        line = shorten(line, int(len(line) * most_tokens / cost))
    return line


def _item(item: Item) -> str:
    return f"{item.label} {_cut(item.text)}".strip()
