"""What a release stored opens, whole, in every later one. Each folder was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "fixtures/released").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_project_keeps_its_ids_states_and_text(scratch, project, release):
    shutil.copytree(release / "project", scratch.root, dirs_exist_ok=True)
    found = [
        [each.id, each.layer, each.state, each.date, each.title, each.choice, each.reason]
        for each in project.list(n=0)
    ]
    assert sorted(found) == sorted(json.loads((release / "entries.json").read_text(encoding="utf-8")))
    assert project.settings.team
    assert [each for each in project.check() if each.severity == "error"] == []
