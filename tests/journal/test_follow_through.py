"""What comes after a call: retracting it, and carrying out the ruling that overruled it."""

import pytest

from whyso import RefusedError
from whyso.operations.journal import follow_through, rulings


def call(project, chosen="5m", **facts):
    given = {"why": "Simple", "reversible": True, "evidence": ["issue #4"], "refs": ["cache.py"]}
    return project.record("How long?", chosen=chosen, **given | facts).entry


def to_do(project):
    with project.index.open() as catalog:
        return [(each.fields["Overrules"], each.fields["Ref"]) for each in follow_through.pending(catalog)]


def test_an_overruling_is_work_until_an_outcome_closes_it(project):
    ruling = project.revise(call(project).id, chosen="1h")
    assert (to_do(project), ruling.fields["Ruled by"]) == ([("5m", "cache.py")], "Test")
    ruling = project.revise(ruling.id, chosen="2h")
    assert to_do(project) == [("5m", "cache.py")]
    project.outcome(ruling.id, "Changed in cache.py")
    assert to_do(project) == []


def test_a_persons_own_call_overrules_too_and_going_back_leaves_nothing_to_do(project):
    ruling = call(project, "1h", by="human", supersedes=call(project).id, refs=[])
    assert to_do(project) == [("5m", "cache.py")]
    project.revise(ruling.id, chosen="5m")
    assert to_do(project) == []


def test_a_confirmation_or_an_answer_leaves_nothing_to_undo(project):
    project.confirm(call(project, evidence=[]).id)
    project.answer(project.record("Paint?", chosen="Blue", reversible=False).entry.id, chosen="Red")
    assert to_do(project) == []


def test_retracting_puts_back_what_the_entry_replaced(scratch, project):
    first = call(project)
    second = call(project, "1h", supersedes=first.id)
    before = scratch.read("DECISIONS.md")
    assert scratch.json("retract", second.id, "--why", "Wrong project")["state"] == "retracted"
    assert [entry.state for entry in project.list()] == ["retracted", "applied"]
    assert project.recall("how long")[0].id == first.id
    assert scratch.read("DECISIONS.md").startswith(before)
    assert call(project).id == first.id
    assert scratch.json("check")["problems"] == []


def test_an_agent_retracts_nothing_that_involves_a_person(project):
    confirmed = call(project, evidence=[])
    (confirmation,) = project.confirm(confirmed.id)
    waiting = project.record("Paint?", reversible=False).entry
    for entry in (confirmed, confirmation, waiting):
        with pytest.raises(RefusedError, match="Only a person"):
            rulings.retract(project, entry.id, why="Wrong")
        assert project.show(entry.id).entry.state != "retracted"


def test_a_hand_written_retraction_of_a_ruling_has_no_effect(scratch, project):
    ruling = call(project, by="human")
    scratch.append(
        "DECISIONS.md",
        f"\n## 2030-01-01 — Retracted\n\n**Id:** 1a111111\n**Decided-by:** agent\n**Retracts:** {ruling.id}\n"
        "**Recorded:** 2030-01-01T00:00:00Z\n",
    )
    assert [entry.state for entry in project.list()] == ["applied"]


def test_a_person_retracts_a_ruling_and_its_question_is_open_again(project):
    waiting = project.record("Paint?", reversible=False).entry
    rulings.retract(project, project.answer(waiting.id, chosen="Blue").id, why="Wrong card", by="human")
    assert [entry.id for entry in project.review()] == [waiting.id]


def test_retracting_a_confirmed_entry_takes_its_confirmation_too(project):
    confirmed = call(project, evidence=[])
    project.confirm(confirmed.id)
    rulings.retract(project, confirmed.id, why="Never was so", by="human")
    assert [entry.state for entry in project.list()] == ["retracted", "retracted"]
