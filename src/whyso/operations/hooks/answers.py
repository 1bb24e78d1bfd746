"""The person's own answers: not asking twice, keeping what they say, and checking what is relayed."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.errors import BusyError, WhysoError
from whyso.base.messages import tr
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import State
from whyso.hosts.common.events import VOICE, Answer, Event, Question
from whyso.index.catalog import Filter
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.hooks.background_index import JOURNALS, query_if_ready, without_long_jobs
from whyso.operations.hooks.pointers import with_entries, written_at
from whyso.operations.repositories import seen_from
from whyso.operations.shell.script import commands
from whyso.operations.workspace import Workspace

_RULING_VERBS = ("answer", "revise", "confirm", "record", "retract")
_NO_ANSWER = (
    r"(?i)[?？]\s*$|^\W*(?:i'?m |i )?(?:(?:don'?t|do not) know|not sure|no idea|let me"
    r"|need to (?:think|check)|(?:ask me |decide )?later\W*$|wait\W*$)|不知道|不确定|想想|再说|等等|待定"
)
_OPEN_QUESTION = r"(?i)\b(?:which|what|how|where|who)\b|哪|什么|怎|多[少久]"
_NEGATION = r"(?i)(?<!or )\bnot\b|n't|(?:是否|先|暂)不"
_ASKING_LEAVE = (
    r"(?i)\b(?:approve|confirm|proceed|like|allow|agree|sure|really)\b"
    r"|[你您我们]|同意|确[认定]|批准|现在|要不要"
)
_MOST_QUESTIONS = 10
_OPEN = Filter(states=[State.ESCALATED])
_PERSON = "person"  # the conversation keeps their answers as it keeps what a subagent was told


def before_question(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """A denial, since context would reach the agent only after the person had been asked."""
    matters = [_matter(workspace, question) for question in event.questions[:_MOST_QUESTIONS]]
    settled = [entry for matter in matters if not _open_in(matter) for entry in matter if entry.is_binding]
    untold = [entry for entry in settled if conversation.tell_once(event.subagent, f"answers {entry.id}")]
    if not untold or not conversation.is_kept:
        return None
    reason = tr("A ruling in force already answers this. Follow it, or ask again if it does not fit.")
    return Answer(deny=with_entries(reason, untold[:3]))


def after_question(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    answered = [question for question in event.questions[:_MOST_QUESTIONS] if question.answer]
    conversation.answered_at, conversation.told[_PERSON] = time.time(), []
    for question in answered:
        for words in {question.answer, *(option for option in question.options if option in question.answer)}:
            conversation.tell_once(_PERSON, folded(words))
    reminder = tr(
        'If this answer should outlast the task, record it: `{whyso} record "QUESTION" --chosen "ANSWER"'
        ' --by human`, or `{whyso} answer ID --chosen "ANSWER"` for an open escalation.',
        whyso=turns.program(),
    )
    lines = dict.fromkeys(_close_escalation(workspace, question) or reminder for question in answered)
    return Answer(f"{VOICE} {' '.join(lines)}") if lines else None


def _close_escalation(workspace: Workspace, question: Question) -> str:
    """If the question was plainly about one, and the person did not ask something back or put it off."""
    from whyso.operations.journal.rulings import answer

    waiting = _open_in(_matter(workspace, question))
    if len(waiting) != 1 or re.search(_NO_ANSWER, question.answer) or _asks_another_act(question, waiting[0]):
        return ""
    why = tr("Answered when the agent asked: {question}", question=shorten(question.text, 300))
    try:
        ruling = answer(
            workspace, waiting[0].id, chosen=question.answer, why=why, relayed=True, only_open=True
        )
    except WhysoError as error:
        return tr("The escalation {id} was not closed. {cause}", id=waiting[0].id, cause=error)
    return tr("This answer closed the escalation {id}, as {ruling}.", id=waiting[0].id, ruling=ruling.id)


def _asks_another_act(question: Question, escalation: Entry) -> bool:
    """A yes to "Shall I back up the table before we drop it?" is no yes to dropping it."""
    from whyso.search.matters import words_of

    text = question.text[:1000]
    asked = next(
        (each for each in re.split(r"(?<=[.!:])\s|[。！：\n]", text) if re.search("[?？]", each)), text
    )
    if re.search(_OPEN_QUESTION, asked) or escalation.id in text:
        return False
    words = map(
        words_of, re.findall(r"[A-Za-z\d_]+|[删清移]除|清[理空]|\w", re.sub(_ASKING_LEAVE, " ", asked))
    )
    first = next(filter(None, words), frozenset[str]())
    is_opposite = bool(re.search(_NEGATION, asked)) != bool(re.search(_NEGATION, escalation.title))
    return is_opposite or not first <= words_of(escalation.text)


def after_plan(workspace: Workspace, conversation: Conversation, event: Event) -> Answer:
    """Hosts refuse `record` while the agent plans."""
    reminder = tr(
        "the plan is approved. Before you start, record each lasting choice in it, with the options that it"
        " passed over: `{whyso} record`.",
        whyso=turns.program(),
    )
    return Answer(f"{VOICE} {reminder}")


def confirm_relayed(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """Have the host ask, when an agent closes an escalation with words that nobody was seen to say."""
    for target, chosen in _relayed(event):
        if target.startswith("$"):  # the shell has yet to work out the id
            waiting = query_if_ready(workspace, lambda catalog: catalog.newest(_OPEN, 1), JOURNALS) or []
        else:
            waiting = _open_in(_matter(workspace, Question(target)))
        if unseen := [entry for entry in waiting if not _was_said(workspace, conversation, entry, chosen)]:
            question = tr(
                "The agent says that you answered “{question}” with “{answer}”. Did you?",
                question="…" if target.startswith("$") else shorten(unseen[0].title, 200),
                answer=shorten(secrets.mask(chosen[:2000]), 200),
            )
            return Answer(ask=f"{VOICE} {question}")
    return None


def _relayed(event: Event) -> Iterator[tuple[str, str]]:
    """For each ruling that the call passes on: the id or question, and what is said to be chosen."""
    calls: list[tuple[str, Mapping[str, object]]] = [(event.tool.removeprefix("whyso_"), event.arguments)]
    for command in commands(event.command, event.folder):
        if command.program == "whyso":
            calls.append(_as_call(command.words))
    for verb, given in calls:
        if verb in _RULING_VERBS and (verb not in ("record", "retract") or given.get("by") == "human"):
            target = " ".join(
                str(given[name]) for name in ("id", "supersedes", "question") if given.get(name)
            )
            yield target, str(given.get("why" if verb == "retract" else "chosen") or "")


def _as_call(words: list[str]) -> tuple[str, dict[str, str]]:
    verb = next((word for word in words if word in _RULING_VERBS), "")
    given, name = {}, "id"
    for word in words[words.index(verb) + 1 :] if verb else ():
        if word.startswith("--") and word not in ("--json", "--reversible", "--irreversible"):
            name, _, word = word[2:].partition("=")
        if word and not word.startswith("--"):
            given[name], name = word, "id"
    return verb, given


def _was_said(workspace: Workspace, conversation: Conversation, escalation: Entry, chosen: str) -> bool:
    """Since the escalation: in the latest prompt, or in the latest use of the question tool."""
    from whyso.formats.choices import is_yes
    from whyso.formats.negation import affirmed

    # An entry's time is cut to the second, so its file may know better.
    written = min(written_at(escalation) + 1, os.path.getmtime(os.path.join(workspace.root, escalation.path)))
    # A yes to that escalation would have closed it, so this was a yes to something else.
    if (
        conversation.answered_at >= written
        and not is_yes(chosen)
        and conversation.has_told(_PERSON, folded(chosen))
    ):
        return True
    prompt, words = conversation.prompt, re.escape(chosen.strip(" .。"))
    is_typed = folded(chosen) == folded(prompt) or re.search(rf"(?ai)(?<!\w){words}(?!\w)", affirmed(prompt))
    return bool(words and is_typed) and conversation.turn_began >= written


def _matter(workspace: Workspace, question: Question) -> list[Entry]:
    """The current entries that a question cites by id, or else is plainly about."""
    from whyso.operations.journal.related import same_matter

    names = re.findall(r"(?a)\b(?:\d[a-z][a-z\d]{6}|Q\d+)\b", question.text)[:10]
    for worktree in [workspace, *workspace.other_worktrees()] if names else ():
        cited = query_if_ready(
            worktree, lambda catalog: [e for n in names for e in catalog.named(n)], JOURNALS
        )
        if waiting := _open_in(cited or []):
            return [seen_from(workspace, worktree, entry) for entry in waiting]
    with suppress(BusyError):
        return same_matter(without_long_jobs(workspace), question.text, question.options)
    return []


def _open_in(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.state == State.ESCALATED]
