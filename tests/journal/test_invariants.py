"""No sequence of an agent's calls, hand edits, merges and worktrees undoes what people ruled or were asked."""

import random
from contextlib import suppress

import pytest

from whyso import Project, WhysoError
from whyso.base.entries import new_id
from whyso.formats import journal
from whyso.operations.journal import rulings

QUESTIONS = ("Paint the pier?", "paint the pier", "Should the pier be painted?", "Which port?", "Which rope?")
CHOICES = ("Yes", "No", "Tar", "Confirmed", "80")
ADR = "# 1. Use Hemp\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Hemp for each rope.\n"
STEPS = 40


class Worktree:
    def __init__(self, scratch, chance):
        self.scratch, self.chance, self.project = scratch, chance, Project(scratch.root)

    def entries(self):
        return {entry.id: entry for entry in self.project.list(n=0)}

    def target(self):
        return self.chance.choice(list(self.entries()))

    def record(self):
        pick = self.chance.choice
        self.project.record(
            pick(QUESTIONS),
            chosen=pick(CHOICES),
            why="Simple",
            reversible=pick((True, True, True, False)),
            evidence=pick(([], ["issue #4"], [self.target()])),
            context=pick(("", "", "north", "south")),
            in_spec=self.chance.random() < 0.15,
            supersedes=pick(("", self.target())),
            refs=pick(([], [f"{self.chance.random()}.py"])),
        )

    def write_by_hand(self):
        pick = self.chance.choice
        link = pick(("Supersedes", "Supersedes", "Amends", "Retracts"))
        fields = {"Id": new_id(), "Decided-by": pick(("agent", "user-bot agent")), link: self.target()}
        if link != "Retracts":
            outcome = pick(("applied", "assumed", "escalated"))
            fields |= {"Question": pick(QUESTIONS), "Chosen": pick(CHOICES), "Outcome": outcome}
        fields["Recorded"] = "2030-01-01T00:00:00+00:00"
        self.scratch.append("DECISIONS.md", "\n" + journal.render("2030-01-01 — By hand", fields))

    def retract(self):
        rulings.retract(self.project, self.target(), why="Wrong")

    def rule(self):
        """A person's turn, so that there is something to defend."""
        if self.chance.random() < 0.4:
            self.project.confirm(self.target())
        else:
            self.project.revise(self.target(), chosen=self.chance.choice(CHOICES))

    def merge(self, other):
        for each in (self, other):
            each.project.merge()
            each.scratch.commit()
        self.scratch.git("merge", "-q", "--no-edit", other.scratch.git("rev-parse", "HEAD"))


def assert_defended(project, before, after, *, ruled_meanwhile):
    """A merge may bring in a person's later word, which is the one thing that may change either."""
    for identity, was in before.items():
        now, chain = after[identity], project.show(identity).chain
        if any(entry.id in ruled_meanwhile for entry in chain) or (
            now.state == "conflict" and ruled_meanwhile
        ):
            continue
        if was.is_binding:
            assert now.state == was.state or now.state == "confirmed", (was, now)
        # An agent may withdraw its own unreviewed call, and that alone.
        if was.state.is_open and not any(entry.state == "retracted" for entry in chain):
            assert any(entry.state.is_open for entry in chain), (was, now)
        if was.state == "escalated" and "Outcome" in was.fields and was.fields["Outcome"] == "escalated":
            assert any(entry.state == "escalated" for entry in chain), (was, now)


@pytest.mark.parametrize("seed", range(6))
def test_agents_take_no_ruling_out_of_force_and_nothing_out_of_the_queue(repository, seed):
    chance = random.Random(seed)
    repository.run("init", "--host", "claude-code")
    repository.write("docs/adr/0001-use-hemp.md", ADR)
    Project(repository.root).record("Which port?", chosen="80", by="human")
    repository.commit()
    repository.git("worktree", "add", "-q", "../side", "-b", "side")
    trees = [Worktree(each, chance) for each in (repository, repository.at(repository.root.parent / "side"))]
    for _ in range(STEPS):
        tree, other = chance.sample(trees, 2)
        step = chance.choices(("record", "write_by_hand", "retract", "rule", "merge"), (5, 3, 1, 2, 1))[0]
        before = tree.entries()
        if step == "merge":
            tree.merge(other)
        else:
            with suppress(WhysoError):
                getattr(tree, step)()
        after = tree.entries()
        ruled = {identity for identity in after.keys() - before.keys() if after[identity].by_person}
        assert not ruled or step in ("rule", "merge")
        assert_defended(tree.project, before, after, ruled_meanwhile=ruled)
