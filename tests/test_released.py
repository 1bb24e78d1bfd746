"""What a release stored opens, whole, in every later one. Each folder was written by that release.

`project` holds its files, and `entries.json` what it listed from them. From 0.2.0 on, `fields.json` has each
entry's fields by id, and `copies` is `.git/whyso` with the second copies of what was lost.
"""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "fixtures/released").iterdir())


def each_release_with(name):
    return pytest.mark.parametrize(
        "release", [each for each in RELEASES if (each / name).exists()], ids=lambda path: path.name
    )


@each_release_with("entries.json")
def test_a_released_project_keeps_its_ids_states_and_text(scratch, project, release):
    shutil.copytree(release / "project", scratch.root, dirs_exist_ok=True)
    found = [
        [each.id, each.layer, each.state, each.date, each.title, each.choice, each.reason]
        for each in project.list(n=0)
    ]
    assert sorted(found) == sorted(json.loads((release / "entries.json").read_text(encoding="utf-8")))
    assert project.settings.team
    assert [each for each in project.check() if each.severity == "error"] == []


@each_release_with("fields.json")
def test_its_entries_keep_their_fields(scratch, project, release):
    shutil.copytree(release / "project", scratch.root, dirs_exist_ok=True)
    stored = json.loads((release / "fields.json").read_text(encoding="utf-8"))
    found = {each.id: {name: each.fields.get(name) for name in stored[each.id]} for each in project.list(n=0)}
    assert found == stored


@each_release_with("project/.whyso/annotations.md")
def test_its_cues_pins_and_forbidden_names_still_work(repository, project, release):
    shutil.copytree(release / "project", repository.root, dirs_exist_ok=True)
    repository.commit()
    found_by = {
        "losing data on restart": "Where are readings stored?",
        "表格下载": "Publish tide tables as CSV",
        "timestamps shifted in summer": "Gauge clock",
        "channel marker paint": "Which buoy?",
    }
    assert {cue: project.recall(cue)[0].title for cue in found_by} == found_by
    assert {each.title for each in project.list(pinned=True)} == {"Where are readings stored?", "Which buoy?"}
    repository.write("src/queue.py", "import redis\n")
    assert [each.rule for each in project.check() if each.severity == "error"] == ["forbidden"]


@each_release_with("copies")
def test_what_it_lost_can_be_restored(repository, project, release):
    shutil.copytree(release / "project", repository.root, dirs_exist_ok=True)
    repository.commit()
    shutil.copytree(release / "copies", repository.root / ".git/whyso")
    project.restore()
    assert "Delete the readings from before 2019?" in [each.title for each in project.review()]
    assert "Keep readings in SQLite" in repository.read("memory/global_mem_insight.txt")
    assert "Plot the tides" in [each.title for each in project.list(layers=["session"])]
