"""The judgment that `check` and the pre-edit hook share."""

import pytest
from support.teamwork import DAY, HEADER, TOKEN, daily_entry, entry

from whyso.base import secrets
from whyso.formats import daily, journal, kinds
from whyso.operations.append_only.compare import first_violation, redacted


def own(number, identity, **fields):
    usual = {
        "Id": identity,
        "Question": "缓存多久？",
        "Chosen": "5m",
        "Decided-by": "agent",
        "Outcome": "applied",
    }
    return "\n" + journal.render(
        f"Q{number} — ttl — tradeoff", usual | fields | {"Recorded": "2026-08-12T14:03:22Z"}
    )


JOURNAL = (
    HEADER
    + entry(1, "cache", Justification=f"Use {TOKEN}\x1b[0m.\n\n```sh\n## no heading\n```", Ref="a.py")
    + own(2, "3fv8w1tc", Ref="b.py")
    + entry(3, "cache", Decided_by="human", Supersedes="Q1 — confirmed")
    + own(4, "7kq2m9xd", Supersedes="Q2 (3fv8w1tc) — revised")
    + entry(5, "lock", Supersedes="Q3–Q4")
)
LOG = daily.render(
    daily.Note("缓存", "五分钟。"), "9m4hzr2b", "2026-08-12 14:03:22", chinese=True
) + daily_entry("x")


def one_character_edits(text, start):
    for at in range(start, len(text.rstrip())):
        yield at, text[:at] + text[at + 1 :]
        for character in {"1", " ", "\x07", text[at].swapcase()} - {text[at]}:
            yield at, text[:at] + character + text[at + 1 :]
            yield at + 1, text[: at + 1] + character + text[at + 1 :]


def as_read(path, text):
    entries = kinds.format_of(path).parse(secrets.safe(text), path, 1)
    return "".join(text.split()), [(each.id, each.state, each.date, len(each.links)) for each in entries]


@pytest.mark.parametrize(("path", "text"), [("DECISIONS.md", JOURNAL), (DAY, LOG)])
def test_no_one_character_edit_goes_unseen(path, text):
    free = set()  # a Ref's value, and the blank lines between entries
    for at in range(len(text)):
        if text.startswith("**Ref:**", at):
            free.update(range(at + len("**Ref:**"), text.index("\n", at) + 1))
        if text.startswith("\n\n## ", at) and not text.startswith("\n\n## no", at):
            free.update((at, at + 1))
    edits = [(at, new) for at, new in one_character_edits(text, text.index("## ")) if at not in free]
    assert len(edits) > 1_500
    passed = [(at, new) for at, new in edits if not first_violation(path, text, new)]
    # Spacing is layout, as long as every entry is still read as it was.
    unseen = [(at, new) for at, new in passed if as_read(path, new) != as_read(path, text)]
    assert [new[max(0, at - 20) : at + 20] for at, new in unseen] == []


def judged(old, new):
    return first_violation("DECISIONS.md", old, new)


def test_the_line_names_the_entry_and_never_a_secret():
    old = HEADER + entry(1, "cache") + entry(2, TOKEN)
    line = judged(old, old.replace(TOKEN, TOKEN[:-1] + "j"))
    assert line.startswith("Entry Q2 (") and line.endswith("was edited.")
    assert TOKEN[:-1] not in line


def test_free_form_entries_stay_editable():
    notes = "# Decisions\n\n## D-001 — Use gRPC\n\nIt streams.\n"
    assert not judged(notes + entry(1, "cache"), notes.replace("streams", "is typed") + entry(1, "cache"))
    assert not judged(notes + entry(1, "cache"), entry(1, "cache"))
    assert not first_violation("docs/DECISIONS.md", entry(1, "cache"), "")


def test_prose_after_a_closing_ref_is_no_part_of_it():
    old = HEADER + entry(1, "cache", Ref="a.py")
    assert judged(old, old + "Actually we chose another.\n")
    assert not judged(old, old + "- b.py\n")
    assert judged(old, HEADER + entry(1, "cache"))


def test_a_redaction_passes_whole_in_part_or_by_hand_and_cannot_be_undone():
    old = HEADER + entry(1, f"use of {TOKEN}")
    assert not judged(old, redacted(old))
    assert not judged(old, old.replace(TOKEN, "[REDACTED]", 1))
    assert not judged(old, old.replace(TOKEN, f"{TOKEN} (not a secret)"))
    assert judged(redacted(old), old)
    assert judged(old, old.replace("simplest", "[redacted:token]"))


def test_a_torn_entry_may_be_completed_wherever_it_was_cut():
    whole = HEADER + own(1, "3fv8w1tc") + own(2, "7kq2m9xd", Ref="a.py")
    for end in range(whole.index("## Q2"), len(whole)):
        assert not judged(whole[:end], whole), whole[:end]
        assert not judged(whole[:end], whole[:end] + "\n" + own(3, "9m4hzr2b")), whole[:end]


def test_a_long_journal_is_judged_like_a_short_one():
    entries = [entry(number, f"store {number}") for number in range(1, 1_500)]
    entries[-1] += "```\ncode\n```\n"
    old = HEADER + "".join(entries)
    assert not judged(old, old + entry(1_500, "lock"))
    for number in (1, 700, 1_499):
        edited = old.replace(f"plain store {number}\n", "other\n")
        assert judged(old, edited).startswith(f"Entry Q{number} ")
        assert judged(old, old.replace(entries[number - 1], "")).startswith(f"Entry Q{number} ")
        assert "renumbered" in judged(old, old.replace(f"## Q{number} ", "## Q9999 "))
    assert judged(old, "<!--\n" + old[len(HEADER) :] + "\n# End -->\n")
