"""Records as teams and agent tools write them give the right entries and states."""

import re

import pytest

from whyso.formats import journal, kinds


def read(path, text):
    return [entry for entry in kinds.format_of(path).parse(text, path, 1) if entry.listed]


def adr(text, name="0001-a.md"):
    (entry,) = read(f"docs/adr/{name}", text)
    return entry


TWO_DECISIONS = {
    "gsd": (
        ".planning/PROJECT.md",
        "# P\n## Constraints\n- a\n## Key Decisions\n| Decision | Rationale | Outcome |\n|-|-|-|\n| Water | Dry | — Pending |\n| Reuse | Cheap | ✓ Good |\n",
    ),
    "spec-kit": (
        "specs/1-a/research.md",
        "# R\n## Background\nx\n## 1. Water\n- **Decision**: a\n- **Rationale**: Dry\n## 2. Reuse\n### Decision\nb\n## 3. Findings\nc\n## Summary of decisions\n| Decision | Why |\n|-|-|\n| a | b |\n",
    ),
    "openspec": (
        "openspec/changes/archive/add-tests/design.md",
        "## Context\nx\n## Decisions\n### Decision: Water\n**Why:** Dry\n### Decision: Reuse\ny\n## Open Questions\n- z\n",
    ),
    "openspec-bullets": (
        "openspec/changes/archive/a/design.md",
        "## Decisions\n- Decision: Water\n- Rationale: Dry\n- Decision: Reuse\n## Risks\n- z\n",
    ),
    "openspec-bold": (
        "openspec/changes/archive/a/design.md",
        "## Decisions\n\n**Water.**\n\n**Why:** Dry\n\n**Reuse**\nx\n",
    ),
    "instructions": (
        "AGENTS.md",
        "# A\n## Decision memory\n- a\n- b\n## Architecture Decisions\n1. **Water** at night.\n   - Why: Dry\n2. **Reuse** — trays\n## Tests\n- c\n",
    ),
    "roo": (
        "memory-bank/decisionLog.md",
        "# Decision Log\n## Decision\n*\n## Rationale\n*\n## Decision\n* [2026-01-02 10:00:00] - Water\n## Rationale\nDry\n## Implementation Details\nx\n### Decision (Code)\n[2026-01-03 10:00:00] - Reuse\n\n**Rationale:**\ny\n",
    ),
    "roo-appended": (
        "memory-bank/decisionLog.md",
        "# Decision Log\n## Decision\n-\n## Rationale\n-\n## Implementation Details\n\n**[2026-01-02] - Decision: Water**\n- **Decision:** a\n- **Rationale:** Dry\n\n**[2026-01-03] - Reuse**\n",
    ),
    "numbered-then-fields": (
        "openspec/changes/archive/a/design.md",
        "## Decisions\n\n1. Water\n- Rationale: Dry\n\n2. **Reuse**\n- Rationale: Cheap\n",
    ),
    "chapters": (
        "docs/decisions.md",
        "# Log\n## 1. Product decisions\n### Decision 1.1 — Water\nx\n### Why\nDry\n### Decision 1.2 — Reuse\n### Why\ny\n",
    ),
    "introduced": (
        ".squad/decisions.md",
        "# Log\n### 2026-01-02: Water\n**By:** a\n\n## What was built\n### Beds\nWhy: Dry\n### 2026-01-03: Reuse\nx\n",
    ),
    "cline": (
        "memory-bank/decisionLog.md",
        "# Decision Log\n\n[2026-01-02 10:00:00] - Water\n\nRationale: Dry\n\n[2026-01-03 10:00:00] - Reuse\n",
    ),
    "pasted": (
        ".squad/decisions.md",
        "# Squad Decisions\n## Active Decisions\n### Water\n**Date:** 2026-01-02\n## Context\nx\n## Decision\n### 1. Beds\ny\n## Rationale\nDry\n## Files changed\nz\n### 2026-01-03: Reuse\n**By:** a\n## Governance\n- b\n",
    ),
    "inbox": (
        ".squad/decisions/inbox/a.md",
        "# Decision: Water\n## Rationale\nDry\n# Decision — Reuse\n## Context\nx\n",
    ),
    "date-then-title": (
        "docs/decisions.md",
        "# Log\n## 2026-01-02\n### Water\n- Decision: a\n- Rationale: Dry\n- Owner: b\n### Reuse\n- **Decision:** c\n- **Impact:** d\n",
    ),
    "date-then-fields": (
        "docs/decisions.md",
        "# Log\n## 2026-01-02\n- **Decision:** Water\n- **Why:** Dry\n- **Owner:** b\n## 2026-01-03\nDecision: Reuse\n",
    ),
    "flat-fields": (
        "docs/decisions.md",
        "# Log\n## D1: Water\n## Context\nx\n## Decision\ny\n## Rationale\nDry\n## D2: Reuse\n## Context\nz\n",
    ),
    "first-level": ("docs/decisions.md", "# Water\n## Decision\nx\n## Why\nDry\n# Reuse\n## Decision\ny\n"),
    "samples": (
        "docs/decisions.md",
        "# Log\n## Format\n~~~\n- a\n- b\n| Decision | Why |\n|-|-|\n| a | b |\n~~~\n## D-XXX: Title\n**Why:** x\n## [Date] - [Title]\nx\n## D-1: Water\nWhy: Dry\n<!--\nStatus: rejected\n-->\n## D-2: Reuse\n## Last updated: 2026-01-02\n",
    ),
    "timestamps-over-fields": (
        "memory-bank/decisionLog.md",
        "# Log\n[2026-01-02 10:00] - **Water**\n## Decision\nx\n## Rationale\nDry\n## Beds covered\ny\n[2026-01-03 10:00] - Reuse\n**Decision:** z\n",
    ),
    "lists-side-by-side": (
        "memory-bank/decisionLog.md",
        "# Decision Log\n## Decision\n* Water\n* Reuse\n## Rationale\n* Dry\n* Cheap\n## Implementation Details\n* x\n",
    ),
    "several-in-a-day": (
        "docs/decisions.md",
        "## 2026-01-02\n- **Decision:** Water\n- **Why:** Dry\n- **Decision:** Reuse\n- **Cost:** x\n",
    ),
    "reason-in-the-line": ("docs/decisions.md", "- 2026-01-02: Water. Reason: Dry\n- 2026-01-03: Reuse\n"),
    "options-turned-down": (
        "specs/1-a/research.md",
        "## Beds\n### Decision: Water\n**Why:** Dry\n## Trays\n### Decision: Reuse\nx\n## Other approaches considered\n### Moat\n**Decision:** No room\n## Fence\n**Decision:** Rejected, too dear\n",
    ),
    "findings-beside-fields": (
        "specs/1-a/research.md",
        "## Water\n### Findings\nx\n### Decision\ny\n### Rationale\nDry\n## Reuse\n### Findings\nx\n### Decision\ny\n",
    ),
    "pasted-under-fields": (
        ".squad/decisions.md",
        "# Log\n### 2026-01-02: Water\n**What:** x\n**Why:** Dry\n## Layout\ny\n## Pumps\n### Small\nz\n## Second week\n### Reuse\n**Date:** 2026-01-09\n\n**1. Wash**\n\n**2. Stack**\n",
    ),
    "sample-and-summary": (
        "docs/decisions.md",
        "# Log\n## How to use this log\n- **Decision:** what was chosen\n## 1. Water\nWhy: Dry\n## 2. Reuse\nx\n## Future work\n### Moat\ny\n## At a glance\n| Decision | Why |\n|-|-|\n| Water | a |\n| Reuse | b |\n",
    ),
    "decisions-of-a-session": (
        "docs/decisions.md",
        "# Log\n## 2026-01-02 - First session\n### Beds\n#### Decision: Water\nWhy: Dry\n### Trays\n#### Decision: Reuse\nx\n## Open questions\n- y\n",
    ),
    "labelled-rows": (
        "docs/decisions.md",
        "# Log\n### D1: Water\nDate: 2026-01-02\nWhy: Dry\n## Done long ago\n| ID | Summary |\n|-|-|\n| D2 | Reuse |\n\n| ID | Summary |\n|-|-|\n| T1 | A task |\n",
    ),
    "dates-first": (
        "docs/decisions.md",
        "# Decisions\n## Format\n- date: when\n  decision: what\n## Decisions\n- date: 2026-01-02\n  decision: Water\n  reason: Dry\n- date: 2026-01-03\n  decision: Reuse\n",
    ),
    "sections-on-deciding": (
        "CLAUDE.md",
        "## Making decisions\n- Ask first\n## 决策流程\n- 先问\n## Architecture Decision Records\n- Keep them in docs/adr\n## Key decisions\n- Water\n  - Why: Dry\n- Reuse\n",
    ),
    "timestamps-under-titles": (
        "memory-bank/decisionLog.md",
        "# Log\n### D1: Water\n\n[2026-01-02 10:00] - x\n\nWhy: Dry\n### D2: Reuse\n[2026-01-03 10:00] - y\n",
    ),
    "asciidoc-table": (
        "docs/09_architecture_decisions.adoc",
        '== Decisions\nifdef::arc42help[]\n=== Motivation\nx\nendif::arc42help[]\n[cols="1,2"]\n|===\n|Decision\n|Why\n\n|*Water*\n|Dry\n\na|Reuse | Cheap\nand quick\n|===\n',
    ),
    "rst": (
        "docs/decisions.rst",
        "Log\n===\n\nD1: Water\n---------\n\n:Rationale: Dry\n\nD2: Reuse\n---------\n\n::\n\n  Status: rejected\n",
    ),
}


@pytest.mark.parametrize(("path", "text"), TWO_DECISIONS.values(), ids=TWO_DECISIONS)
def test_each_decision_stays_whole(path, text):
    entries = read(path, text)
    assert [(entry.title, entry.state, entry.layer) for entry in entries] == [
        ("Water", "applied", "log"),
        ("Reuse", "applied", "log"),
    ]
    assert entries[0].reason == "Dry"


@pytest.mark.parametrize(
    ("status", "state"),
    [
        ("**Status**: ✅ Accepted (2026-01-02)", "applied"),
        ("Status: Proposed → Accepted", "applied"),
        ("**Status:**\xa0Not\xa0accepted", "rejected"),
        ("Status: Not accepted", "rejected"),
        ("Status: Awaiting approval", "proposed"),
        ("Status: Mothballed", "proposed"),
        ("**Status: Draft**", "proposed"),
        ("## Current status - Draft", "proposed"),
        ("Status\n------\nRejected", "rejected"),
        ("<table><tr><th>Status</th><td>Draft</td></tr></table>", "proposed"),
        ("![](https://example.com/badge/status-rejected-red)", "rejected"),
        ("## 基本信息\n- 当前状态：草稿", "proposed"),
        ("> **DRAFT** — do not build on it", "proposed"),
        ("> **Note:** This ADR is deprecated.\n\nStatus: Accepted", "superseded"),
        ("Draft orders are kept. A bed with status pending is dry.", "applied"),
        ("```\nStatus - Draft\n```", "applied"),
        ("This decision was discussed in March.", "applied"),
        ("Status: Working draft", "proposed"),
        ("Status: Accepted (2020), later deprecated", "superseded"),
        ("Status: Accepted, pending the first frost", "applied"),
        (
            "## Status\n| Date | Status |\n|-|-|\n| 2026-01-02 | Accepted |\n| 2026-02-03 | Withdrawn |",
            "rejected",
        ),
        ("Status: accepted | rejected | superseded", "proposed"),
        ("**Decision:** Rejected, as it floods", "rejected"),
        ("**Decision:** Rejected trays are washed", "applied"),
        ("Date: 2026-01-02 Status: Draft", "proposed"),
        ("**Статус:** Отклонено", "rejected"),
        ("상태: 제안됨", "proposed"),
        ("## 状態\n\n廃止", "superseded"),
        ("* Stato: accettato", "applied"),
        ("## Status\n\n- [ ] Accepted\n- [x] Rejected", "rejected"),
        ("## Status\n\n- 2026-01-02 Proposed\n- 2026-02-03 Accepted", "applied"),
        ("## Status\n\n<!-- Accepted or rejected -->\nDraft", "proposed"),
        ("| **Status**   | Draft |\n| --- | --- |\n| Owner | a |", "proposed"),
        ("| Key | Value |\n|-|-|\n| Status: | `Rejected` |", "rejected"),
        ("## Options\n\n### Moat\n\n**Status:** Rejected", "applied"),
        ("## Decision\n\n1. Use it:\n\n   ```\n   status: draft\n   ```", "applied"),
        ("Status: Superseded by ADR-2", "superseded"),
        ("Status: Superseded by [Only ferns](0002-b.md) on 2026-01-02", "superseded"),
        ("Status: Superseded by ADR-2 for the fern house", "amended"),
        ("Status: Superseded (in part) by ADR-2", "amended"),
        ("Status: Superseded by ADR-2 (the timing only)", "amended"),
        ("Status: Section 3 is superseded by ADR-2", "amended"),
        ("Status: Superseded by ADR-2; the rest still stands", "amended"),
        ("Status: Teilweise ersetzt durch ADR-2", "amended"),
        ("状态：部分被 ADR-2 取代", "amended"),
    ],
)
def test_an_adrs_status(status, state):
    assert adr(f"# Water\n\n{status}\n").state == state


@pytest.mark.parametrize(
    ("name", "title", "state"),
    [
        ("0001-a.md", "DRAFT: Water", "proposed"),
        ("0001-a.md", "Water (under discussion)", "proposed"),
        ("0001-a.md", "Water - Rejected", "rejected"),
        ("0001-REJECTED-a.md", "Water", "rejected"),
        ("withdrawn/0001-a.md", "Water", "rejected"),
        ("0001-draft-orders.md", "Draft orders (review #3)", "applied"),
    ],
)
def test_a_status_in_the_title_or_name(name, title, state):
    assert adr(f"# {title}\n", name).state == state


def test_an_unknown_status_is_kept_as_written_and_does_not_bind():
    entry = adr("# Water\n\nStatus: Mothballed\n")
    assert (entry.fields["Status"], entry.is_binding) == ("Mothballed", False)


@pytest.mark.parametrize(
    ("second", "state"),
    [
        ("---\nsupersedes:\n  - 0001-a.md\n---\n# B\n", "superseded"),
        ("---\nsupersedes: [1]\n---\n# B\n", "superseded"),
        ('+++\ntitle = "B"\nsupersedes = ["ADR-0001"]\n+++\n', "superseded"),
        ("---\nsupersedes: []\namends: ['0001']\n---\n# B\n", "amended"),
        ("# B\n\n| | |\n|-|-|\n| Supersedes | [A](./0001-a.md) |\n", "superseded"),
        ("# B\n\nSupersedes: none (see the 1 note below)\n", "applied"),
        ("# B\n\nSupersedes: the timing part of ADR-0001\n", "amended"),
        ("# B\n\nThis partially\nsupersedes ADR-0001.\n", "amended"),
        ("# B\n\nThis supersedes ADR-0001 for ferns.\n", "amended"),
        ("# B\n\n```\nSupersedes ADR-0001\n```\n", "applied"),
    ],
)
def test_what_a_later_adr_leaves_of_an_earlier_one(scratch, project, second, state):
    scratch.write("docs/adr/0001-a.md", "# A\n")
    scratch.write("docs/adr/0002-b.md", second)
    assert project.show("ADR-1").entry.state == state


@pytest.mark.parametrize(
    "heading",
    [
        "Open decisions",
        "Pending",
        "Decisions to be made",
        "待决策",
        "Offene Entscheidungen",
        "Künftige Entscheidungen",
        "后续决策",
    ],
)
def test_what_is_under_an_open_heading_is_not_in_force(heading):
    text = f"# Log\n## Open source\n### D1: Water\nx\n## {heading}\n### D2: Moat\ny\n"
    assert [entry.state for entry in read("docs/decisions.md", text)] == ["applied", "proposed"]


@pytest.mark.parametrize(
    "written",
    [
        "## Considered Options\n\n* Moat\n\n* Fence\n\n## Decision\nx",
        "## Alternatives\n\n### Moat\n\n### Fence\n\n## Decision\nx",
        "## Alternatives\n\n| Option |\n|-|\n| Moat |\n| Fence |\n",
        "**Alternative considered:** Moat\n\n**Alternative considered:** Fence",
        "- **备选方案**：\n  - Moat\n  - Fence\n- **理由**：x",
    ],
)
def test_every_alternative_is_kept(written):
    assert journal.items_of(adr(f"# Water\n\n{written}\n").fields["Options considered"]) == ["Moat", "Fence"]


def test_a_row_keeps_its_column_names():
    (entry,) = read("docs/decisions.md", "| Decision | Why | Owner |\n|-|-|-|\n| Water | Dry | Beds |\n")
    assert entry.fields == {
        "Decision": "Water",
        "Rationale": "Dry",
        "Owner": "Beds",
        "Columns": "Decision | Why | Owner",
    }


def test_other_markup_gives_facts_and_links_and_reads_no_other_file(scratch):
    private = scratch.write("private.txt", "hidden words")
    rst = adr(
        f"====\n1. A\n====\n\n:Date: 3 March 2026\n\nStatus\n------\n\nSuperseded by :doc:`B <0002-b>`\n\n"
        f".. include:: {private}\n\n.. mermaid::\n\n   Status: draft\n",
        "0001-a.rst",
    )
    asciidoc = adr(
        "= ADR 1: A\n:revdate: 2026-03-03\n\n----\n== Status\nDraft\n----\n\n== Status\n\n"
        "Superseded by xref:0002-b.adoc[B]\n",
        "0001-a.adoc",
    )
    for entry, ending in ((rst, "rst"), (asciidoc, "adoc")):
        assert (entry.title, entry.date, entry.state) == ("A", "2026-03-03", "superseded")
        assert [link.name for link in entry.links] == [f"0002-b.{ending}"]
    assert "hidden words" not in rst.text


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        (
            "docs/architecture/adr-007-a.md",
            "# A\n\n| | |\n|-|-|\n| Status | Approved |\n",
            r"adr-008-which-soil\.md",
        ),
        ("docs/adr/20250203-a.md", "# A\n", r"\d{8}-which-soil\.md"),
        ("docs/adr/GRN-ADR-0002_a.md", "# GRN-ADR-0002: A\n", r"GRN-ADR-0003_which_soil\.md"),
        ("docs/adr/2025-02-03-a/README.md", "# A\n", r"[\d-]{10}-which-soil/README\.md"),
        ("docs/decisions/0009-a.rst", "9. A\n====\n\nStatus\n------\n\nDraft\n", r"0010-which-soil\.rst"),
        ("doc/adr/0001-a.adoc", "= 1. A\n\n== Status\n\nAccepted\n", r"0002-which-soil\.adoc"),
    ],
)
def test_a_promoted_adr_has_the_projects_folder_naming_and_markup(scratch, project, path, text, name):
    scratch.write(path, text)
    chosen = "Peat-free, see __init__.py\n== Status\nRejected\n--------\n.. include:: x"
    source = project.record("Which soil?", chosen=chosen, why="Asked for", by="human").entry
    made = project.promote(source.id, to="adr").entry
    assert re.fullmatch("/".join([*path.split("/")[:2], name]), made.path)
    assert (made.title, made.state, made.layer) == ("Which soil?", "applied", "adr")
    assert made.choice.startswith("Peat-free, see __init__.py")


@pytest.mark.parametrize("path", ["docs/decisions.md", "specs/1-a/design.md"])
def test_the_decisions_of_a_draft_are_not_in_force(path):
    text = "# Design decisions\n\n**Status:** Draft\n\n## Decisions\n\n### D1: Water\nx\n### D2: Reuse\ny\n"
    assert [entry.state for entry in read(path, text)] == ["proposed", "proposed"]


def test_an_openspec_change_is_a_proposal_until_it_is_archived():
    text = "## Decisions\n### Water\nx\n## Trays\n**Decision:** Reuse\n"
    assert [entry.state for entry in read("openspec/changes/beds/design.md", text)] == ["proposed"] * 2


def test_a_date_above_a_decision_is_its_own():
    text = "# Decisions\n\n**Date:** 2026-01-02\n**Decision:** Water\n\n**Date:** 2026-01-03\n**Decision:** Reuse\n"
    found = [(entry.title, entry.date) for entry in read("docs/decisions.md", text)]
    assert found == [("Water", "2026-01-02"), ("Reuse", "2026-01-03")]


def test_a_file_in_the_inbox_is_one_decision():
    text = "# Watering plan\n## Beds\n### North\nx\n## Trays\n**Decision:** y\n"
    assert [entry.title for entry in read(".squad/decisions/inbox/a.md", text)] == ["Watering plan"]


def test_a_hash_in_a_file_name_is_no_number():
    assert adr("# Water\n", "dec_019f68b6b2cb-water.md").label == ""


@pytest.mark.parametrize(
    "written",
    [
        "### Why at night\nDry",
        "**Why not by day:** x\n\n**Reason for this:** Dry",
        "## Why us\nx\n## Rationale\nDry",
    ],
)
def test_a_reason_under_a_longer_label(written):
    assert adr(f"# Water\n\n## Decision\n\nAt night.\n\n{written}\n").reason == "Dry"


def test_a_time_as_in_a_file_name_is_no_label():
    (entry,) = read(".squad/decisions.md", "### 2026-01-02T16-19-00Z: Water\nx\n")
    assert (entry.label, entry.date, entry.title) == ("", "2026-01-02", "Water")


def test_a_rows_choice_is_not_its_topic():
    (entry,) = read("docs/decisions.md", "| Decision | Choice |\n|-|-|\n| Watering | At night |\n")
    assert (entry.title, entry.choice) == ("Watering", "At night")


def test_sections_that_give_no_reason_are_decisions_too():
    text = "# Decisions\n## Decision format\nDecision: what\n## A\nWhy: x\n## B\nWhy: y\n## C\nz\n## D\n- Zustand: small\n"
    assert [entry.title for entry in read("docs/decisions.md", text) if entry.state == "applied"] == list(
        "ABCD"
    )


def test_a_title_may_be_a_section():
    assert adr("# Title\n\nWater at night\n\n## Context\nx\n").title == "Water at night"


def test_a_promoted_adr_cites_its_source_in_any_language():
    assert adr("# 浇水\n\n来自3fv8w1tc（`DECISIONS.md`）。\n").links == (("restates", "3fv8w1tc", ""),)
