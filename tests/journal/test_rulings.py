import os
import subprocess
import sys

import pytest

from whyso import RefusedError


def assume(project, question="How long do we cache?", chosen="Five minutes"):
    return project.record(question, chosen=chosen, why="Readers tolerate staleness", reversible=True).entry


def by_hand(number, chosen, supersedes, by="human", outcome="applied"):
    fields = f"**Question:** Matter {number}?\n**Chosen:** {chosen}\n**Decided-by:** {by}\n**Outcome:** {outcome}\n"
    return f"\n## Q{number} — area — tradeoff\n\n{fields}" + f"**Supersedes:** {supersedes}\n" * bool(
        supersedes
    )


def states(project):
    return [entry.state for entry in reversed(project.list(n=0))]


def test_a_confirmation_closes_the_assumption_and_keeps_its_reason_in_view(project):
    assumed = assume(project)
    confirmation = project.confirm(assumed.id)[0]
    (hit,) = project.recall("cache")
    assert states(project) == ["confirmed", "applied"]
    assert (hit.id, hit.history, hit.fields["Decided-by"]) == (confirmation.id, (assumed.id,), "human")
    assert "Readers tolerate staleness" in hit.text
    assert project.confirm(assumed.id, confirmation.id)[0].id == confirmation.id
    assert project.review() == []


def test_old_words_lead_to_the_entry_in_force(project):
    first = assume(project, chosen="Poll the gauge")
    second = project.revise(first.id, chosen="Keep a socket open", why="Too slow")
    third = project.revise(second.id, chosen="Server-sent events", why="Proxies")
    (hit,) = project.recall("poll gauge")
    assert (hit.id, hit.history) == (third.id, (first.id, second.id))
    assert [(hit.id, hit.state) for hit in project.recall("poll gauge", all=True)] == [
        (first.id, "superseded")
    ]
    assert [entry.id for entry in project.show(second.id).chain] == [first.id, second.id, third.id]


def test_revising_a_confirmed_entry_replaces_its_confirmation(project):
    assumed = assume(project)
    project.confirm(assumed.id)
    project.revise(assumed.id, chosen="An hour")
    assert states(project) == ["superseded", "superseded", "applied"]


def test_a_closed_entry_gets_no_rival(project):
    assumed = assume(project)
    revised = project.revise(assumed.id, chosen="An hour")
    assert project.revise(assumed.id, chosen="An hour").id == revised.id
    for ruling in (lambda: project.revise(assumed.id, chosen="A day"), lambda: project.confirm(assumed.id)):
        with pytest.raises(RefusedError, match=revised.id):
            ruling()
    assert len(project.list()) == 2


def test_confirming_many_is_all_or_nothing(project):
    assumed = assume(project)
    escalated = project.record("Delete?", reversible=False).entry
    with pytest.raises(RefusedError, match="whyso answer"):
        project.confirm(assumed.id, escalated.id)
    assert [entry.id for entry in project.review()] == [escalated.id, assumed.id]


def test_an_outcome_joins_its_decision_without_changing_its_state(project):
    assumed = assume(project)
    follow_up = project.outcome(assumed.id, "Database load halved")
    assert project.outcome(assumed.id, "Database load halved").id == follow_up.id
    (listed,) = project.list()
    assert listed.state == "assumed"
    assert listed.fields["Observed"].endswith("Database load halved")
    assert [hit.id for hit in project.recall("load halved")] == [assumed.id]


def test_rival_successors_are_flagged_until_one_is_confirmed(scratch, project):
    scratch.write("DECISIONS.md", by_hand(1, "A", "") + by_hand(2, "B", "Q1") + by_hand(3, "C", "Q1"))
    assert [entry.label for entry in project.review()] == ["Q2", "Q3"]
    with pytest.raises(RefusedError, match="only one"):
        project.confirm("Q2", "Q3")
    project.confirm("Q2")
    assert states(project) == ["superseded", "confirmed", "superseded", "applied"]


def test_two_branches_that_agree_are_no_conflict(scratch, project):
    scratch.write("DECISIONS.md", by_hand(1, "A", "") + by_hand(2, "B", "Q1") + by_hand(3, "B", "Q1"))
    assert project.review() == []
    assert [hit.label for hit in project.recall("matter")] == ["Q3"]


def test_one_approval_of_many_leaves_each_decision_findable(scratch, project):
    assumed = "".join(by_hand(number, f"Choice {number}", "", "agent", "assumed") for number in (1, 2, 3))
    scratch.write("DECISIONS.md", assumed + by_hand(4, "Confirmed, all three", "Q1–Q3 — sprint review"))
    assert states(project) == ["confirmed"] * 3 + ["applied"]
    assert project.recall("choice 2")[0].label == "Q2"


def test_only_a_person_closes_an_escalation(scratch, project):
    scratch.write("DECISIONS.md", by_hand(1, "—", "", "agent", "raised") + by_hand(2, "Go", "Q1", "agent"))
    assert states(project) == ["escalated", "applied"]


def test_a_loop_of_links_leaves_the_newer_entry_in_force(scratch, project):
    scratch.write("DECISIONS.md", by_hand(1, "A", "Q2") + by_hand(2, "B", "Q1"))
    assert states(project) == ["superseded", "applied"]


def test_an_ambiguous_label_asks_for_the_id(scratch, project):
    scratch.write("DECISIONS.md", by_hand(1, "A", "") + by_hand(1, "B", ""))
    with pytest.raises(RefusedError, match="2 entries"):
        project.show("Q1")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_review_on_a_terminal_takes_a_key_for_each_entry(scratch, project):
    for number in range(3):
        assume(project, f"Question {number}?")
    project.record("Delete?", reversible=False)
    ours, theirs = os.openpty()
    walk = subprocess.Popen(
        ["whyso", "review"],
        cwd=scratch.root,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    screen = b""
    steps = [
        ("[q]uit", "a"),
        ("back): ", "Archive\n"),
        ("Why: ", "Audit\n"),
        ("[q]uit", "c"),
        ("[q]uit", "s"),
        ("[q]uit", "q"),
    ]
    for prompt, typed in [*steps, ("Closed 2 of 4", "")]:
        while prompt.encode() not in screen:
            screen += os.read(ours, 4096)
        screen = b""
        _wait_until_keys_are_read(ours, len(typed) == 1)
        os.write(ours, typed.encode())
    assert walk.wait() == 0
    assert [entry.title for entry in project.review()] == ["Question 1?", "Question 2?"]
    assert {entry.fields["Decided-by"] for entry in project.list(n=2)} == {"human"}


def _wait_until_keys_are_read(terminal, is_single_key):
    import termios

    # Switching to single keys discards whatever was typed before.
    while is_single_key and termios.tcgetattr(terminal)[3] & termios.ICANON:
        os.sched_yield()


@pytest.mark.parametrize(
    ("supersedes", "closed"),
    [
        *(
            (f"{targets} — reviewed", "123")
            for targets in ("Q1–3", "Q1 - Q3", "Q1 through Q3", "Q1/Q2/Q3", "Q1, Q2 and Q3")
        ),
        *(
            (targets, "12")
            for targets in ("Q1 (ttl), Q2 (port)", "[Q1](#q1), [Q2](#q2)", "Q1 — resolved. Q2 — resolved.")
        ),
        *(
            (targets, "1")
            for targets in ("**Q1** — resolved", "Q1 — too short; Q2 is unaffected", "Q1 - 3 were too few")
        ),
        ("Q1 — resolved\n\nQ2 remains open.", "1"),
        ("none; Q1 still stands", ""),
    ],
)
def test_targets_are_told_from_numbers_in_the_reason(scratch, project, supersedes, closed):
    assumed = "".join(by_hand(number, f"Choice {number}", "", "agent", "assumed") for number in (1, 2, 3))
    scratch.write("DECISIONS.md", assumed + by_hand(4, "Something else", supersedes))
    assert [entry.label[1] for entry in project.review()] == sorted(set("123") - set(closed))


def test_a_ruling_from_the_folder_above_goes_to_the_repository_with_the_id(repository, project):
    assumed, above = assume(project), repository.at(repository.root.parent)
    above.run("confirm", assumed.id)
    above.run("revise", "1a111111", "--chosen", "An hour", status=1)
    assert states(project) == ["confirmed", "applied"]
    assert [path.name for path in above.root.iterdir()] == ["project"]
