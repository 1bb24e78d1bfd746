"""A fresh clone's thinned journal gives just the problems that the whole one does."""

import random
import shutil

import pytest
from support.teamwork import HEADER, TOKEN, entry

from whyso.formats import journal
from whyso.operations.check import snapshot, thinning
from whyso.operations.check.rules import check
from whyso.operations.workspace import Workspace


def written(pick, number, has_secrets):
    """Mostly in order, and now and then with each kind of fault or link."""

    def seldom(usual, *others):
        return pick.choice(others) if pick.random() < 0.08 else usual

    if pick.random() < 0.03:
        return entry("2026-01-05", f"matter {pick.randrange(200)}", Supersedes=f"1a{pick.randrange(200):06}")
    target = f"1a{pick.randrange(max(0, number - 9), number + 2):06}"
    fields = {
        "Id": f"1a{seldom(number, number, number, max(0, number - 1)):06}",
        "Question": f"Which matter {seldom(number, pick.randrange(200))}?",
        "Chosen": seldom(f"way {number}", "same", TOKEN if has_secrets else "same"),
        "Decided-by": pick.choice(["agent (decide)", "agent (decide)", "human", seldom("agent", "")]),
        "Justification": seldom("Why not", "Two reasons:\n- one\n- two"),
        "Outcome": seldom("applied", "assumed", "escalated", "pending"),
        pick.choice(["Supersedes"] * 4 + ["Amends", "Retracts"]): pick.choice(["", "", target]),
        "Recorded": seldom(
            f"2026-01-05T10:{number // 60:02}:{number % 60:02}+00:00", "", "2025-01-01T00:00:00Z"
        ),
    }
    return "\n" + journal.render(f"2026-01-05 — {fields['Question']}", fields)


@pytest.mark.parametrize("seed", range(12))
def test_thinning_changes_no_finding(repository, monkeypatch, seed):
    pick = random.Random(seed)
    entries = [written(pick, number, has_secrets=seed == 0) for number in range(200)]
    repository.write("DECISIONS.md", HEADER + "".join(entries[:150]))
    repository.commit()
    repository.git("switch", "-qc", "feature")
    repository.append("DECISIONS.md", "".join(entries[150:190]))
    repository.write("DECISIONS.staged.md", HEADER + "".join(entries[190:]))
    whole = check(Workspace(repository.root), "main")
    shutil.rmtree(repository.root / ".whyso")
    sizes, thinned = [], thinning.thinned
    monkeypatch.setattr(snapshot, "_THINNED_FROM_BYTES", 0)
    monkeypatch.setattr(thinning, "_NEWEST_KEPT", 5)
    monkeypatch.setattr(thinning, "thinned", lambda *texts: sizes.append(thinned(*texts)) or sizes[0])
    assert check(Workspace(repository.root), "main") == whole != []
    assert sizes[0].count("\n## ") < 160 or seed == 0
