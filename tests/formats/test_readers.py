"""Logs that teams already keep, found with no settings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.formats import kinds


def listed(project):
    return sorted(project.list(n=0), key=lambda entry: (entry.path, entry.line))


@pytest.mark.parametrize(
    ("heading", "label", "date", "title"),
    [
        ("## ADR-003 — Use queues", "ADR-003", "", "Use queues"),
        ("## ADR 0004: Use queues", "ADR 0004", "", "Use queues"),
        ("## ADR-001：使用队列", "ADR-001", "", "使用队列"),
        ("## D001 - `sync` never deletes", "D001", "", "`sync` never deletes"),
        ("### 1. Use queues", "1", "", "Use queues"),
        ("### 决策 9.1：使用队列", "决策 9.1", "", "使用队列"),
        ("## [2025-01-20] Use queues", "", "2025-01-20", "Use queues"),
        ("## 2026-06-20 00:08：使用队列", "", "2026-06-20", "使用队列"),
        ("## 2026-08: Use queues", "", "2026-08", "Use queues"),
        ("## S3 is the store (2026-02-03)", "", "2026-02-03", "S3 is the store (2026-02-03)"),
    ],
)
def test_headings_give_label_date_and_title(scratch, project, heading, label, date, title):
    scratch.write(
        "docs/DECISIONS.md",
        f"# Log\n\nAbout this file.\n\n{heading}\n\n**Decision.** Queues.\n\n**理由**：Load.\n",
    )
    (entry,) = listed(project)
    assert (entry.label, entry.date, entry.title, entry.line) == (label, date, title, 5)
    assert (entry.layer, entry.choice, entry.reason) == ("log", "Queues.", "Load.")


def test_table_rows_are_entries_even_after_a_gap(scratch, project):
    scratch.write(
        "决策记录.md",
        "# 决策\n\n## 记录\n\n| # | 日期 | 决策 | 理由 |\n|---|---|---|---|\n| 1 | 2026-06 | 用 a\\|b 分隔 | 简单 |\n\n"
        "| 2 | 2026-07-01 | 改用逗号，本条取代 ADR #1。 |\n\n| 术语 | 含义 |\n|---|---|\n| 潮位 | 水面高度 |\n",
    )
    assert [(entry.label, entry.state, entry.line) for entry in listed(project)] == [
        ("1", "superseded", 7),
        ("2", "applied", 9),
    ]
    assert listed(project)[0].title == "用 a|b 分隔"
    assert "水面高度" in project.recall("水面高度")[0].text


def test_supersession_in_prose_counts_only_with_a_label(scratch, project):
    scratch.write(
        ".notes/decisions.md",
        "## D-001 — Name\nStatus: superseded by D045\n\n## D001 — Seams\nThe new parser supersedes the old one.\n\n"
        "## D030 — Wording\nShort.\n\n## D045 — Rename\nThis supersedes D030's title.\n",
    )
    assert [entry.state for entry in listed(project)] == ["superseded", "applied", "amended", "applied"]


def test_fences_hide_headings_only_when_they_close(scratch, project):
    scratch.write(
        "docs/decisions.md",
        "## 2026-01-01 — One\n\n```md\n## 2020-01-01 — Sample\n```\n\n## 2026-01-02 — Two\n\n```\nnever closed\n\n"
        "## 2026-01-03 — Three\n\nRun:\n\n```\nls\n```\n\n## 2026-01-04 — Four\n\n~~~\n\n## 2026-01-05 — Five\nEnd\n",
    )
    assert [entry.title for entry in listed(project)] == ["One", "Two", "Three", "Four", "Five"]


def test_bullets_and_essays_are_entries(scratch, project):
    scratch.write("a/DECISIONS.md", "# Decisions\n\n- Use tabs,\n  always\n- Ship on Fridays\n")
    scratch.write("b/DECISIONS.md", "# Why so\n\n" + "We weighed many things. " * 30)
    scratch.write("c/DECISIONS.md", "")
    assert [entry.title for entry in listed(project)] == ["Use tabs, always", "Ship on Fridays", "Why so"]


def test_an_adr_folder_gives_status_and_links(scratch, project):
    scratch.write(".adr-dir", "records/arch\n")
    adrs = {
        "0001-files.md": "# 1. Files\n\nDate: 2020-02-03\n\n## Status\n\nSuperseded by [2. Db](0002-db.md)\n\n## Context\nx",
        "0002-db.md": "# 2. Database\n\n* Status: accepted\n",
        "0003-index.md": "---\ntitle: Add an index\nstatus: accepted\n---\nAmends [ADR 2](0002-db.md)\n",
        "0004-cache.md": "---\nstatus: proposed\n---\n# Cache\nSupersedes ADR-0003\n",
        "_superseded/2019-01-01-paper.md": "# Paper\n",
        "0000-template.md": "# Title\n",
        "README.md": "# Index\n",
    }
    for name, text in adrs.items():
        scratch.write(f"records/arch/{name}", text)
    assert [(entry.title, entry.state, entry.date) for entry in listed(project)] == [
        ("Files", "superseded", "2020-02-03"),
        ("Database", "amended", ""),
        ("Add an index", "applied", ""),
        ("Cache", "proposed", ""),
        ("Paper", "superseded", "2019-01-01"),
    ]
    assert project.recall("files")[0].title == "Database"


def test_tracked_logs_are_found_at_any_depth_and_others_records_are_not(repository, project):
    entry = "## 2026-01-01 — Title\nText\n"
    for path in (
        "a/b/c/d/DECISIONS.md",
        "node_modules/x/DECISIONS.md",
        "tests/fixtures/DECISIONS.md",
        "memory/api.md",
    ):
        repository.write(path, entry)
    repository.commit()
    repository.write("docs/new/2_DECISIONS.md", entry)
    repository.write(".agent/memory/2026-04-15.md", "# 2026-04-15\n\n## Shipped\nText\n")
    assert [entry.path for entry in listed(project)] == [
        ".agent/memory/2026-04-15.md",
        "a/b/c/d/DECISIONS.md",
        "docs/new/2_DECISIONS.md",
    ]
    assert repository.git("status", "--porcelain").split() == ["??", ".agent/", "??", "docs/"]


LINES = [
    *(
        "# Top",
        "## Plain",
        "## 2026-01-02 — Dated",
        "## 2026-01-03",
        "### D1 — Label",
        "### Context",
        "#### Deep",
        "",
    ),
    *(
        "```",
        "<!--",
        "-->",
        "| Decision | Why |",
        "|---|---|",
        "| a | b |",
        "- bullet",
        "- 2026-01-01 dated",
        "  more",
    ),
    *(
        "**Chosen:** x",
        "**Question:** y",
        "**Id:** 3fv8w1tc",
        "**Supersedes:** Q1",
        "meta:",
        "  id: 9m4hzr2b",
        "words",
    ),
]


@given(
    st.lists(st.sampled_from(LINES), max_size=30),
    st.sampled_from([kinds.JOURNAL, kinds.LOG, kinds.DIARY, kinds.DAILY, kinds.ADR]),
)
def test_no_text_in_a_log_is_left_out(lines, kind):
    numbered = [
        f"{line} w{number}w" if line in ("words", "- bullet", "  more") else line
        for number, line in enumerate(lines)
    ]
    entries = kind.parse("\n".join(numbered), "docs/2026-01-01.md", 1)
    kept = "\n".join(entry.text for entry in entries)
    assert [line for line in numbered if line.endswith("w") and line.strip() not in kept] == []
    assert all(numbered[entry.line - 1].strip() in entry.text for entry in entries)


@pytest.mark.parametrize(
    ("entry", "state"),
    [
        ("X\n**Date:** 2026-01-02 · **Status:** Superseded", "superseded"),
        ("X\n> **Status:** 🔴 Rejected", "rejected"),
        ("X\n_Status: ~~Accepted~~ Reverted_", "superseded"),
        ("X\n\n| Field | Value |\n|---|---|\n| Status | Superceded |", "superseded"),
        ("X\n\n| Status | Date |\n|---|---|\n| Proposed | 2026-01-02 |", "proposed"),
        ("X\n### 1. Status\n\n- 2020-01-01 Rejected", "rejected"),
        ("X\n### Status: Rejected", "rejected"),
        ("X\n状态：已作废", "superseded"),
        ("X\n状态：已被采纳", "applied"),
        ("X [SUPERSEDED]\nText", "superseded"),
        ("X (open source)\nThe API gives status: rejected.", "applied"),
        ("X\nOutcome: escalated", "escalated"),
    ],
)
def test_a_status_is_read_however_it_is_written(scratch, project, entry, state):
    scratch.write("docs/decisions.md", f"## D-1 — {entry}\n")
    assert [each.state for each in listed(project)] == [state]


@pytest.mark.parametrize(
    "log",
    [
        "# Log\n\n1. **Use Redis**\n\n   It is quick.\n2. **Use Go** It is plain.\n",
        "# Log\n\n**D1 — Use Redis**\nIt is quick.\n\n**Why:** speed\n\n**D2 — Use Go** It is plain.\n",
        "| Date | What | Why |\n|---|---|---|\n| 2026-01-01 | Use Redis | a |\n| 2026-01-02 | Use Go | b |\n",
        "Decision ID | Decision date | Decision\n--- | --- | ---\nD1 | 2026-01-01 | Use Redis\nD2 | 2026-01-02 | Use Go\n",
        "| 决策人 | 决策内容 |\n|---|---|\n| 甲 | Use Redis |\n| 乙 | Use Go |\n",
        "Log\n===\n\nUse Redis\n---------\nQuick.\n\nUse Go\n------\nPlain.\n",
        "## Index\n\n| ID | Title |\n|---|---|\n| D-1 | Redis |\n| D-2 | Go |\n\n## D-1 — Use Redis\na\n## D-2 — Use Go\nb\n",
        "## ✅ D-AUTH-01 (2026-01-02): Use Redis\na\n## March 3, 2026 — Use Go\nb\n## How to add one\nc\n",
        "# Log\n\n### Q1 — a — tradeoff\n**Question:** Use Redis\n**Chosen:** x\n### 决策二：Use Go\nb\n",
    ],
    ids=range(9),
)
def test_each_form_of_log_gives_its_two_entries(scratch, project, log):
    scratch.write("docs/decisions.md", log)
    assert [entry.title for entry in listed(project)] == ["Use Redis", "Use Go"]


def test_adrs_are_told_from_the_pages_among_them(scratch, project):
    adrs = [
        "decisions/DR-001-x.md",
        "decisions/use-redis.md",
        "adr/0006-f/README.md",
        "adr/20200101-n.md",
        "adr/index-strategy.md",
    ]
    for name in (*adrs, "adr/AGENTS.md", "adr/index.md", "adr/adr-template.md", "adr/README.zh-CN.md"):
        scratch.write(f"docs/{name}", "# Title\n\n*3 March 2026*\n")
    scratch.write(
        "docs/adrs.md", "# ADRs\n\n- [One](decisions/DR-001-x.md)\n- [Two](decisions/use-redis.md)\n"
    )
    dates = {entry.path.removeprefix("docs/"): entry.date for entry in listed(project)}
    assert dates == dict.fromkeys(adrs, "2026-03-03") | {"adr/20200101-n.md": "2020-01-01"}
