"""Random histories over five branches and worktrees, with real merges, rebases and cherry-picks.

What a branch should hold is worked out beside git, from sets of entries, and never from the merged files.
"""

import os
import random
import re
from typing import NamedTuple

import pytest
from support.teamwork import HEADER, decide, entry, join_team, register_driver, worktree

from whyso.operations.check.rules import check
from whyso.operations.daily.note import note
from whyso.operations.journal.rulings import revise
from whyso.operations.merge.fold import merge
from whyso.operations.workspace import Workspace

pytestmark = pytest.mark.slow

# More histories, for a soak: WHYSO_HISTORIES=50 pytest tests/test_histories.py
SEEDS = range(int(os.environ["WHYSO_HISTORIES"])) if "WHYSO_HISTORIES" in os.environ else (10,)
STEPS = 40
ALWAYS_WRONG = {"conflict-marker", "dangling-supersedes", "unreadable", "incomplete"}


class Written(NamedTuple):
    text: str  # with numbers and citations blanked; `targets` says what those mean
    targets: frozenset[str]


def without_numbers(text):
    return re.sub(r"\bQ\d+(?: \(\w{8}\))?", "Q", text)


class History:
    def __init__(self, repository, seed, *, numbered, team):
        self.random, self.numbered, self.team = random.Random(seed), numbered, team
        self.main, self.count = repository, 0
        self.written: dict[str, Written] = {}
        self.commits: list[tuple[str, str]] = []  # (commit, the id that it added)
        repository.write("DECISIONS.md", HEADER + entry(1 if numbered else "2026-01-05", "start"))
        repository.commit()
        (join_team if team else register_driver)(repository)
        self.places = {"main": repository}
        self.places |= {name: worktree(repository, name) for name in ("feat/a", "feat-a", "Fix", "zed")}
        first = self.entries(repository)[0]
        self.written[first.id] = Written(without_numbers(first.text), frozenset())
        self.holds = {name: {first.id} for name in self.places}

    def entries(self, place):
        with Workspace(place.root).index.open() as catalog:
            return catalog.select("listed AND NOT is_copy")

    def step(self):
        branch, other = self.random.sample(list(self.places), 2)
        action = self.random.choices(
            (
                self.record,
                self.revise,
                self.by_hand,
                self.note,
                self.fold,
                self.merge,
                self.rebase,
                self.pick,
            ),
            (4, 3, 3, 2, 2, 6, 3, 3),
        )[0]
        self.count += 1
        action(branch, other)

    def added(self, branch, new, targets=()):
        if new.id not in self.written:
            self.written[new.id] = Written(without_numbers(new.text), frozenset(targets))
            self.holds[branch].add(new.id)
            self.places[branch].commit()
            self.commits.append((self.places[branch].git("rev-parse", "HEAD"), new.id))

    def record(self, branch, _):
        self.added(branch, decide(self.places[branch], f"store {self.count}"))

    def note(self, branch, _):
        workspace = Workspace(self.places[branch].root)
        conclusion = f"Queue {self.count} drains in order."
        self.added(branch, note(workspace, f"Queue {self.count}", conclusion=conclusion).entry)

    def live(self, branch):
        states = ("applied", "assumed", "conflict")
        return [e for e in self.entries(self.places[branch]) if e.layer == "journal" and e.state in states]

    def revise(self, branch, _):
        target = self.random.choice(self.live(branch))
        new = revise(Workspace(self.places[branch].root), target.id, chosen=f"choice {self.count}")
        self.added(branch, new, [link.name for link in new.links])

    def by_hand(self, branch, _):
        """An agent without whyso appends to the journal itself, and cites by bare number."""
        if self.team and branch != "main":
            return
        place = self.places[branch]
        merge(Workspace(place.root))
        place.commit("Fold")
        target = self.random.choice(self.live(branch))
        numbers = [int(e.label[1:]) for e in self.entries(place) if e.label]
        mark = max(numbers) + 1 if self.numbered else "2026-02-03"
        topic = f"limit {self.count}"
        place.append(
            "DECISIONS.md",
            entry(mark, topic, Supersedes=f"{target.label or target.id} — not Q1 of the interview"),
        )
        self.added(branch, next(e for e in self.entries(place) if f"{topic}?" in e.text), [target.id])

    def fold(self, branch, _):
        branch = "main" if self.team else branch
        before = self.places[branch].git("rev-parse", "HEAD")
        assert not merge(Workspace(self.places[branch].root)).unmended
        self.places[branch].commit("Fold")
        self.verify(branch, before)

    def merge(self, branch, other):
        place = self.places[branch]
        before = place.git("rev-parse", "HEAD")
        place.git("merge", "--no-edit", other)
        self.holds[branch] |= self.holds[other]
        self.verify(branch, before, other)

    def rebase(self, branch, other):
        if branch == "main":
            return
        other = "main" if self.team else other
        self.places[branch].git("rebase", other)
        self.holds[branch] |= self.holds[other]
        self.verify(branch, other)

    def pick(self, branch, _):
        # In team mode only the default branch writes the journal itself.
        place, held = self.places[branch], self.holds[branch]
        for commit, identity in self.random.sample(self.commits, len(self.commits)):
            changed = place.git("show", "--name-only", "--format=", commit)
            if identity not in held and self.written[identity].targets <= held:
                if self.team and not changed.startswith(".whyso/"):
                    continue
                before = place.git("rev-parse", "HEAD")
                self.finish(place, "cherry-pick", commit)
                held.add(identity)
                return self.verify(branch, before)
        return None

    def finish(self, place, *command):
        """Git calls no driver when the picked commit changes a file that this branch has never had."""
        place.git(*command, check=False)
        unmerged = place.git("status", "--porcelain")
        if unmerged:
            assert not self.team and re.fullmatch(r"DU \S+", unmerged), unmerged
            assert merge(Workspace(place.root)).mended
            place.git("commit", "--no-edit")

    def verify(self, branch, *bases):
        place = self.places[branch]
        with Workspace(place.root).index.open() as catalog:
            found = catalog.select("listed AND NOT is_copy")
            copies = catalog.select("is_copy AND path NOT LIKE '%staged%'")
            query = "SELECT a.id, b.id FROM links JOIN entries a USING (row) JOIN entries b ON b.row = target"
            links = set(catalog.database.execute(query))
        assert sorted(e.id for e in found) == sorted(self.holds[branch]) and not copies
        assert {e.id: without_numbers(e.text) for e in found} == {
            e.id: self.written[e.id].text for e in found
        }
        assert links == {(e.id, target) for e in found for target in self.written[e.id].targets}
        assert all("not Q1 of" in e.text for e in found if "interview" in e.text)
        labels = [e.label for e in found if e.label and e.path == "DECISIONS.md"]
        assert len(labels) == len(set(labels))
        for base in bases:
            problems = check(Workspace(place.root), base)
            assert [p for p in problems if p.rule.startswith("entry-") or p.rule in ALWAYS_WRONG] == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("team", [False, True], ids=["driver", "team-without-driver"])
@pytest.mark.parametrize("numbered", [False, True], ids=["plain", "numbered"])
def test_every_entry_and_link_survives_a_random_history(repository, numbered, team, seed):
    history = History(repository, seed * 4 + numbered * 2 + team, numbered=numbered, team=team)
    start = repository.git("rev-parse", "HEAD")
    for _ in range(STEPS):
        history.step()
    for branch in list(history.places)[1:]:
        history.merge("main", branch)
    history.fold("main", None)
    history.verify("main", start)
    assert history.holds["main"] == set(history.written)
    assert all("staged" not in e.path for e in history.entries(repository))
