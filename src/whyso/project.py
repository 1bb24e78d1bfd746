"""The library: every operation as a method, under the verb that the CLI and MCP use."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal

from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError, WhysoError
from whyso.base.vocabulary import Layer, State, Verdict
from whyso.operations import why as history
from whyso.operations.annotations.annotate import Annotation, annotate
from whyso.operations.annotations.batches import Batch, next_batch
from whyso.operations.backfill.drafting import backfill
from whyso.operations.check.problem import Problem
from whyso.operations.check.rules import check
from whyso.operations.daily import drafts
from whyso.operations.daily.note import Noted, note
from whyso.operations.daily.wrap import Wrapped, wrap
from whyso.operations.handoff import Handoff, handoff
from whyso.operations.journal import rulings
from whyso.operations.journal.call import Author, Impact
from whyso.operations.journal.record import Recorded, record
from whyso.operations.lookup import browse, semantic
from whyso.operations.lookup.browse import Shown
from whyso.operations.lookup.recall import recall
from whyso.operations.lookup.semantic import SemanticStatus
from whyso.operations.merge.fold import Report, merge
from whyso.operations.promotion.candidates import Candidate, candidates
from whyso.operations.promotion.promote import Promoted, promote
from whyso.operations.redact import Redaction, redact
from whyso.operations.restore import restore
from whyso.operations.review import queue
from whyso.operations.sessions import update
from whyso.operations.sessions.inputs import Files, Paths, path_texts
from whyso.operations.sessions.resume import Resumed, resume
from whyso.operations.sessions.update import SavedSession
from whyso.operations.setup.doctor import Check, doctor
from whyso.operations.setup.init import Setup, init
from whyso.operations.workspace import Workspace

# The formatter would give each of the many keyword arguments a line of its own.
# fmt: off
__all__ = [
    "Batch", "Candidate", "Check", "Entry", "Handoff", "Layer", "Noted", "Problem", "Project", "Promoted",
    "Recorded", "Redaction", "RefusedError", "Report", "Resumed", "SavedSession", "SemanticStatus", "Setup",
    "Shown", "State", "UsageError", "Verdict", "WhysoError", "Wrapped",
]

Path = str | os.PathLike[str]
Texts = Sequence[str]
Upgrade = Literal["", "none", "L1", "L2", "L3"]
When = str | date  # as text, a date, a month or an age such as 14d


class Project(Workspace):
    """The project that a folder lies in. One instance may serve many threads, and stay open for days.

    >>> project = Project("path/to/repository")
    >>> recorded = project.record("How long do we cache?", chosen="5m", why="Read-only page", reversible=True)
    """

    def record(
        self, question: str, *, options: Texts = (), chosen: str = "", why: str = "", evidence: Paths = (),
        reversible: bool | None = None, impact: Impact = "small", risks: Texts = (), in_spec: bool = False,
        by: Author = "agent", title: str = "", context: str = "", category: str = "", refs: Paths = (),
        supersedes: str = "", cues: Texts = (), relayed: bool = False,
    ) -> Recorded:
        """Judge and log a call that the spec left open. On the verdict `escalate`, stop and ask a person."""
        with self.speaking():
            return record(
                self, question, options=options, chosen=chosen, why=why, evidence=path_texts(evidence),
                reversible=reversible, impact=impact, risks=risks, in_spec=in_spec, by=by, title=title,
                context=context, category=category, refs=path_texts(refs), supersedes=supersedes, cues=cues,
                relayed=relayed,
            )

    def recall(
        self, query: Path, *, n: int = 5, layers: Texts = (), states: Texts = (), since: When = "",
        until: When = "", all: bool = False, raw: bool = False, prefix: bool = False,
    ) -> list[Entry]:
        """The entries in force that best answer a question, or that concern a file.

        `all` adds replaced entries, `raw` searches transcripts, and `prefix` completes the last word.
        """
        return recall(
            self, os.fspath(query), n=n, layers=layers, states=states, since=since, until=until, all=all,
            raw=raw, prefix=prefix,
        )

    def show(self, id: str) -> Shown:
        """One entry, with its chain and the entry now in force."""
        return browse.show(self, id)

    def why(self, target: Path) -> list[Entry]:
        """The decisions behind `PATH` or `PATH:LINE`, the most closely linked first."""
        return history.why(self, os.fspath(target))

    def review(self) -> list[Entry]:
        """What waits for a person: escalations, conflicts and then assumptions, each oldest first."""
        return queue.review(self)

    def confirm(self, *ids: str, why: str = "", relayed: bool = False) -> list[Entry]:
        """As a person, approve entries: all or none. `relayed` marks a ruling that a program passes on."""
        return rulings.confirm(self, *ids, why=why, relayed=relayed)

    def revise(self, id: str, *, chosen: str, why: str = "", relayed: bool = False) -> Entry:
        """As a person, replace a decision with another. Returns the new entry."""
        return rulings.revise(self, id, chosen=chosen, why=why, relayed=relayed)

    def answer(self, id: str, *, chosen: str, why: str = "", relayed: bool = False) -> Entry:
        """As a person, rule on an escalation. Returns the new entry."""
        return rulings.answer(self, id, chosen=chosen, why=why, relayed=relayed)

    def retract(self, id: str, *, why: str, by: Author = "agent", relayed: bool = False) -> Entry:
        """Withdraw a wrong entry, so that what it replaced is in force again. Returns the withdrawn one."""
        return rulings.retract(self, id, why=why, by=by, relayed=relayed)

    def outcome(self, id: str, text: str) -> Entry:
        """Add the result that a decision had. Its state does not change."""
        return rulings.outcome(self, id, text)

    def annotate(
        self, entry: str, *, cues: Texts = (), ruled_out: Texts = (), supersedes: Texts = (),
        amends: Texts = (), refs: Paths = (), pin: bool | None = None, forbid: Texts = (),
        by: Author = "agent", relayed: bool = False,
    ) -> Entry:
        """Add cues, ruled-out options, links, refs or a pin to an entry, without touching its file."""
        annotation = Annotation(entry, cues, ruled_out, supersedes, amends, path_texts(refs), pin, forbid)
        return annotate(self, annotation, by=by, relayed=relayed).entries[0]

    def unannotated(self) -> Batch:
        """The next entries that lack cues, with instructions for an agent."""
        return next_batch(self)

    def note(
        self, topic: str, *, conclusion: str = "", background: str = "", decisions: Texts = (), why: str = "",
        next: Texts = (), rules: Texts = (), tags: Texts = (), upgrade: Upgrade = "", supersedes: str = "",
        cues: Texts = (), doing: str = "",
    ) -> Noted:
        """End a task by adding its conclusion to today's log. A correction names the note it `supersedes`."""
        with self.speaking():
            return note(
                self, topic, conclusion=conclusion, background=background, decisions=decisions, why=why,
                next=next, rules=rules, tags=tags, upgrade=upgrade, supersedes=supersedes, cues=cues,
                doing=doing,
            )

    def wrap(self, *, logged: str = "", skip: str = "", doing: str = "", next: str = "") -> Wrapped:
        """End a task with the id of the entry that was `logged`, or the reason to `skip` logging."""
        return wrap(self, logged=logged, skip=skip, doing=doing, next=next)

    def candidates(self, *, n: int = 0) -> list[Candidate]:
        """Entries worth promoting to long-term memory, newest first; all of them if `n` is 0."""
        with self.speaking():
            return candidates(self, n=n)

    def promote(
        self, id: str, *, to: Literal["L1", "L2", "L3", "adr"], text: str = "", rule: int | None = None,
        dry_run: bool = False,
    ) -> Promoted:
        """Make an entry a rule (L1), a fact (L2), a procedure (L3) or an ADR.

        `text` rewords a rule or a fact. `rule` picks one of a note's rules, from 1, or 0 for its conclusion.
        """
        return promote(self, id, to=to, text=text, rule=rule, dry_run=dry_run)

    def backfill(self, *, since: When = "", dry_run: bool = False) -> list[Entry]:
        """Draft a note for each new conclusion in the project's transcripts. Returns the drafts."""
        return backfill(self, since=since, dry_run=dry_run)

    def accept(
        self, *ids: str, topic: str = "", conclusion: str = "", background: str = "", decisions: Texts = (),
        why: str = "", next: Texts = (), rules: Texts = (), tags: Texts = (), upgrade: Upgrade = "",
        supersedes: str = "",
    ) -> list[Entry]:
        """Enter drafts in today's log. The keywords are those of `note`, and replace a draft's fields."""
        return drafts.accept(
            self, *ids, topic=topic, conclusion=conclusion, background=background, decisions=decisions,
            why=why, next=next, rules=rules, tags=tags, upgrade=upgrade, supersedes=supersedes,
        )

    def dismiss(self, *ids: str) -> list[Entry]:
        """Set drafts aside. `accept` can still take one up."""
        return drafts.dismiss(self, *ids)

    def session_start(self, agent: str, intent: str = "", summary: str = "") -> SavedSession:
        """Open a session summary for an agent, or join the one that hooks keep for this conversation."""
        return update.start_or_join(self, agent, intent, summary)

    def session_round(self, id: str, *, user: str = "", did: str = "", files: Files = ()) -> SavedSession:
        """Add one exchange with the user to a session. The id `current` is the one that hooks keep."""
        return update.add_round(self, id, user=user, did=did, files=files)

    def session_save(
        self, id: str, *, summary: str = "", intent: str = "", decisions: Texts = (), followups: Texts = (),
        reports: Paths = (), tasks: Texts = (), done: Texts = (), files: Files = (),
        routing: Mapping[str, str] | Iterable[str] = (),
    ) -> SavedSession:
        """Add to a session, and end any pause. `done` names finished tasks and follow-ups."""
        return update.save(
            self, id, summary=summary, intent=intent, decisions=decisions, followups=followups,
            reports=reports, tasks=tasks, done=done, files=files, routing=routing,
        )

    def session_close(self, id: str, *, summary: str = "") -> SavedSession:
        """Mark a session as finished."""
        return update.close(self, id, summary=summary)

    def resume(self, id: str = "") -> Resumed:
        """What was being done, why, and what is next. Name a session if several are unfinished."""
        return resume(self, id)

    def handoff(self, base: str = "", *, since: When = "", link_base: str = "") -> Handoff:
        """What a reviewer should know of the entries added on this branch, or after `base` or `since`.

        `link_base` is the address of the project's files, for links that are read somewhere else.
        """
        with self.speaking():
            return handoff(self, base, since=since, link_base=link_base)

    def check(self, base: str = "") -> list[Problem]:
        """Problems in the records, errors first. They are compared with `base`, or with HEAD."""
        with self.speaking():
            return check(self, base)

    def merge(self) -> Report:
        """Mend git's conflicts in the records if there are any; otherwise fold in the staged entries."""
        with self.speaking():
            return merge(self)

    def restore(self, *ids: str, forget: bool = False) -> list[Entry]:
        """Put back entries that git or an editor destroyed: those named, or all. `forget` lets them go."""
        return restore(self, ids, forget=forget)

    def redact(self, *, dry_run: bool = False) -> Redaction:
        """Find secrets in the records, and replace them unless `dry_run`."""
        return redact(self, dry_run=dry_run)

    def semantic_on(self, model: Path = "") -> SemanticStatus:
        """Search by meaning as well. `model` is a Hugging Face name or a folder."""
        return semantic.turn_on(self, os.fspath(model))

    def semantic_off(self) -> SemanticStatus:
        """Search by words alone again."""
        return semantic.turn_off(self)

    def semantic_status(self) -> SemanticStatus:
        """Whether search by meaning is on, and how much of the project it covers."""
        return semantic.status(self)

    def init(self, hosts: Texts = (), *, team: bool = False, remove: bool = False) -> Setup:
        """Set up the named agent hosts, or those in use. `remove` undoes that, and keeps the records."""
        with self.speaking():
            return init(self, hosts, team=team, remove=remove)

    def doctor(self) -> list[Check]:
        """Test the setup, one result for each subject."""
        with self.speaking():
            return doctor(self)

    # Last, since its name hides the built-in from the annotations that follow it.
    def list(
        self, *, layers: Texts = (), states: Texts = (), since: When = "", until: When = "", n: int = 20,
        offset: int = 0, pinned: bool = False,
    ) -> list[Entry]:
        """Entries, newest first; all of them if `n` is 0. `pinned` keeps the key decisions alone."""
        return browse.list_entries(
            self, layers=layers, states=states, since=since, until=until, n=n, offset=offset, pinned=pinned,
        )
