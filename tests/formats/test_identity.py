"""An ADR or log entry keeps its outcomes, links and address through edits and renames."""

import shutil

import pytest

from whyso import Project, RefusedError
from whyso.base.entries import derived_id

ADR = (
    "# 1. Use metadata\n\nDate: 2026-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use front matter.\n"
)
OTHER = "\n## 2026-01-05 — Ship on Fridays\n\nNo one minds.\n"
CHANGES = {
    "adr-title": ("docs/adr/0001-a.md", ADR, "docs/adr/0001-a.md"),
    "adr-title-and-name": ("docs/adr/0001-a.md", ADR, "docs/adr/0001-b.md"),
    "adr-folder": ("docs/adr/0001-a.md", ADR, "notes/0001-b.md"),
    "dated": ("docs/decisions.md", "## 2026-01-02 — Use metadata\n\nIt is read by tools.\n" + OTHER, ""),
    "labelled": ("docs/decisions.md", "## D1 — Use metadata\n\nYes.\n\n## D2 — Ship\n\nYes.\n", ""),
    "row": ("docs/decisions.md", "| ID | Decision |\n|--|--|\n| D1 | Use metadata |\n| D2 | Ship |\n", ""),
    "bullet": (
        "docs/decisions.md",
        "# Decisions\n\n- Use metadata in every file that we write\n- Ship\n",
        "",
    ),
    "log-renamed": ("docs/decisions.md", "## 2026-01-02 — Use metadata\n\nIt is read by tools.\n", "ADR.md"),
}


def about_metadata(project):
    (entry,) = [each for each in project.list(n=0) if each.title.startswith("Use meta")]
    return entry


@pytest.mark.parametrize("how", ["uncommitted", "fresh clone", "no git"])
@pytest.mark.parametrize(("path", "text", "new_path"), CHANGES.values(), ids=CHANGES)
def test_an_edited_entry_keeps_its_outcome_and_address(request, scratch, path, text, new_path, how):
    commit = (lambda: None) if how == "no git" else request.getfixturevalue("repository").commit
    scratch.write(path, text)
    before = about_metadata(Project(scratch.root))
    Project(scratch.root).outcome(before.id, "Builds got faster")
    commit()
    (scratch.root / path).unlink()
    scratch.write(new_path or path, text.replace("metadata", "meta data"))
    if how == "fresh clone":
        commit()
    if how != "no git":
        shutil.rmtree(scratch.root / ".whyso/cache")
    project = Project(scratch.root)
    now = about_metadata(project)
    assert "meta data" in now.title
    assert "Builds got faster" in now.fields["Observed"]
    assert project.show(before.id).entry.id == now.id


def test_a_removed_entrys_id_does_not_pass_to_another(repository, project):
    repository.write("docs/decisions.md", "## 2026-01-02 — Use metadata\n\nIt is read by tools.\n")
    repository.commit()
    removed = about_metadata(project).id
    repository.write("docs/decisions.md", OTHER)
    with pytest.raises(RefusedError, match="No entry"):
        project.show(removed)


@pytest.mark.parametrize(
    ("path", "text", "facts"),
    [
        ("docs/decisions.md", "## Decision: Use metadata\n\nYes.\n", ("decision: use metadata", "")),
        ("docs/decisions.md", "## D1 — Use meta _data_\n\nYes.\n", ("use meta _data_", "")),
        ("docs/decisions.md", "- Use metadata,\n  always\n- Ship\n", ("use metadata,", "")),
        ("docs/adr/1-a.md", "# Use metadata\n\n## Changelog\n\n- 2026-01-02: new\n", ("use metadata", "")),
    ],
)
def test_an_id_from_the_first_release_still_resolves(scratch, project, path, text, facts):
    scratch.write(path, text)
    first_id = derived_id(path.removeprefix("docs/adr/"), *facts)
    assert project.show(first_id).entry.id == about_metadata(project).id
