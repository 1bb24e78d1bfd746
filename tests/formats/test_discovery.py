"""Records are found by what they are, and what is passed over is named."""

import os

import pytest

from whyso.base import layout
from whyso.index.discovery import discover
from whyso.operations.sources import survey
from whyso.operations.workspace import Workspace

ADR = "# Water at night\n\n## Status\n\nAccepted\n\n## Decision\n\nAfter dark.\n"
LOG = "## 2026-01-02 — Water at night\n\nLess evaporates.\n"
RFC = "# Water at night\n\n- Status: accepted\n\n## Motivation\n\nBeds dry out.\n"


@pytest.fixture(params=["tracked", "outside git"])
def found(request, scratch, project):
    def paths():
        if request.param == "tracked":
            scratch.git("init", "-q")
            scratch.git("add", "-A")
        return sorted({entry.path for entry in project.list(n=0)})

    return paths


def test_records_are_found_under_any_folder(scratch, found):
    records = {
        ".decisions/use-drip.md": ADR,
        "a/b/architecture-decision-records/water/PLAN-ADR-0001-x.md": ADR,
        "docs/architecture/ADR001-x.md": "# Water\n",
        "docs/adr/0005-template-engine.md": ADR,
        "docs/adr/2026-01-02-add-tests/README.md": ADR,
        "docs/decisiones/0001-riego.md": ADR,
        "docs/design/0001-record-decisions.md": ADR,
        "docs/notes/2026-01-02-water.md": ADR,
        "docs/records/0007/README.md": ADR,
        **{f"site/choices/{name}.md": ADR.replace("Water", name) for name in ("Drip", "Mist", "Soak")},
        ".notes/0001-water.md": ADR,
        "architectureDecisionRecords/0001Water.md": "# Water\n",
        "wiki/registro-de-decisiones.md": LOG,
        "wiki/decisions-archive.md": LOG,
        "wiki/決定事項.md": LOG,
        "wiki/Решения.md": LOG,
    }
    others = {
        "docs/adr/2026-01-02-add-tests/sketch.md": ADR,
        "docs/adr/0000-adr-template.md": ADR,
        "docs/adr/template-short.rst": ADR,
        "docs/adr/xxxx-copy-me.md": "# {short title}\n\n## Decision\n",
        "docs/adr/records.md": "# All\n\n- [A](0001-a.md)\n- [B](0002-b.md)\n- [C](0003-c.md)\n",
        "architectureDecisionRecords/0000Example.md": ADR,
        "blog/2026-01-02/hard-decisions.md": LOG,
        "site/versioned_docs/version-1/adr/0001-water.md": ADR,
        "notes/决策树.md": LOG,
        "docs/decision-trees/gini.md": "# Gini\n",
        "docs/guide/01-start.md": "# Start\n\n## Context\n\nx\n",
        ".planning/phases/01-plan.md": "# Plan\n## Context\nx\n## Decision\ny\n## Rationale\nz\n",
        "pkg/integration-tests/one/docs/adr/0001-x.md": ADR,
        "pkg/__fixtures__/decisions.md": LOG,
    }
    for path, text in (records | others).items():
        scratch.write(path, text)
    assert found() == sorted(records)


def test_sources_add_folders_and_files(scratch, found):
    scratch.write(".whyso/config.toml", 'sources = ["text/*.md", "examples/adr", "ARCHITECTURE.md"]\n')
    scratch.write("text/0003-water.md", RFC)
    scratch.write("text/drafts/0002-moat.md", RFC)
    scratch.write("examples/adr/0001-water.md", ADR)
    scratch.write("ARCHITECTURE.md", "# Parts\n\n## Pumps\n\nTwo.\n\n## Decisions\n\n- Water at night\n")
    assert found() == ["ARCHITECTURE.md", "examples/adr/0001-water.md", "text/0003-water.md"]


def test_a_numbered_file_is_found_once_it_is_filled_in(repository, project):
    repository.write("docs/design/0001-water.md", "# Water\n")
    repository.commit()
    assert project.list() == []
    repository.write("docs/design/0001-water.md", ADR)
    assert [entry.layer for entry in project.list()] == ["adr"]
    repository.write("docs/design/0002-moat.md", ADR)
    assert len(project.list()) == 2


def test_a_linked_folder_is_read_once_and_one_that_leads_out_is_named(repository, project, home):
    repository.write("kept/here/water.md", ADR)
    (repository.root / "docs").mkdir()
    (repository.root / "docs/adr").symlink_to("../kept/here")
    (home / "0001-private.md").write_text(ADR)
    (repository.root / "decisions").symlink_to(home)
    repository.commit()
    assert [entry.path for entry in project.list()] == ["docs/adr/water.md"]
    (passed_over,) = survey(Workspace(repository.root)).passed_over
    assert "decisions is a link that leads out" in passed_over.message


def test_the_survey_counts_sources_and_gives_remedies(repository):
    for path, text in {
        ".whyso/config.toml": 'sources = ["nowhere/*"]\n',
        "docs/adr/0001-a.md": ADR,
        "docs/adr/0002-b.md": ADR,
        "docs/adr/0003-c.org": ADR,
        "docs/adr/README.md": "# Index\n",
        "docs/decisions.md": LOG,
        "examples/decisions.md": LOG,
        "rfcs/0001-a.md": RFC,
        "README.md": "# Nursery\n\n## Design decisions\n\n- Water at night\n",
        "CHANGELOG.md": "# Changes\n",
    }.items():
        repository.write(path, text)
    repository.commit()
    repository.write("a/b/c/decisions.md", LOG)
    read, passed_over = survey(Workspace(repository.root))
    assert read == [("docs/adr/", "adr", 2), ("docs/decisions.md", "log", 1)]
    remedies = {
        "README.md": "`sources`",
        "a/b/c/decisions.md": "git add",
        "docs/adr": "Convert",
        "examples/decisions.md": "`sources`",
        "nowhere/*": "Mend",
        "rfcs": 'add "rfcs"',
    }
    assert [each.path for each in passed_over] == list(remedies)
    assert all(remedies[each.path] in each.message for each in passed_over)


def test_the_survey_hides_a_token_in_a_files_name(repository):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zA3"
    repository.write(f"docs/adr/0001-{token}.md", ADR)
    repository.write(f"examples/decisions-{token}.md", LOG)
    repository.write(f"docs/adr/0002-{token}.org", ADR)
    repository.commit()
    found = survey(Workspace(repository.root))
    assert found.read == [("docs/adr/", "adr", 1)]
    assert found.passed_over and token not in str(found)


def test_a_warm_look_does_not_grow_with_the_repository(repository, monkeypatch):
    for number in range(1_000):
        repository.write(f"docs/part{number}/page.md", "")
    repository.write("docs/part999/adr/0001-water.md", ADR)
    repository.commit()
    where = layout.locate(str(repository.root))
    memo = discover(where, {})[1]
    looked_at, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: looked_at.append(path) or stat(path, **more))
    assert list(discover(where, memo)[0].kinds) == ["docs/part999/adr/0001-water.md"]
    assert len(looked_at) < 350
