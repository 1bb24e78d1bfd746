"""The merge driver under real git, and mending a conflict in a clone that lacks it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.teamwork import DAY, HEADER, daily_entry, decide, entry, register_driver

from whyso.operations.append_only.compare import first_violation
from whyso.operations.merge.driver import drive, merged

BASE = HEADER + entry(1, "cache", Ref="a.py")
OURS = entry(2, "queue")
THEIRS = entry(2, "lock") + entry(3, "new lock", Supersedes="Q2 — see Q2 of the interview; Q1")
RENUMBERED = entry(3, "lock") + entry(4, "new lock", Supersedes="Q3 — see Q2 of the interview; Q1")


def diverge(repository, base, ours, theirs):
    """Commit three sets of files: the base, `theirs` on a branch, and `ours` on main."""
    for step, texts in ((("-b", "base"), base), (("-b", "theirs"), theirs), (("-B", "main", "base"), ours)):
        repository.git("checkout", "-q", *step)
        for path, text in texts.items():
            repository.write(path, text)
        repository.commit(step[1])


def diverge_everywhere(repository):
    diverge(
        repository,
        {"DECISIONS.md": BASE},
        {"DECISIONS.md": BASE + OURS, "DECISIONS.staged.md": HEADER + entry("2026-08-12", "port")}
        | {DAY: "# 2026-08-12\n" + daily_entry("cache")},
        {"DECISIONS.md": BASE + THEIRS, "DECISIONS.staged.md": HEADER + entry("2026-08-12", "host")}
        | {DAY: "# 2026-08-12\n" + daily_entry("queue")},
    )


def assert_joined(repository):
    assert repository.read("DECISIONS.md") == BASE + OURS + RENUMBERED
    assert repository.read("DECISIONS.staged.md") == HEADER + entry("2026-08-12", "port") + entry(
        "2026-08-12", "host"
    )
    assert repository.read(DAY) == "# 2026-08-12\n" + daily_entry("cache") + daily_entry("queue")


def joined(base, ours, theirs, path="DECISIONS.md"):
    return merged(".", path, base, ours, theirs)


COMMANDS = {"merge": ("--no-edit", "theirs"), "cherry-pick": ("theirs",), "rebase": ("main", "theirs")}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_driver_joins_entries_whole(repository, command):
    register_driver(repository)
    diverge_everywhere(repository)
    repository.git(command, *COMMANDS[command])
    assert_joined(repository)


@pytest.mark.parametrize("command", COMMANDS)
def test_without_the_driver_merge_mends_the_conflict(repository, command):
    diverge_everywhere(repository)
    assert "CONFLICT" in repository.git(command, *COMMANDS[command], check=False)
    assert "conflict-marker" in repository.run("check", status=1).stdout
    assert len(repository.json("merge")["mended"]) == 3
    repository.git("-c", "core.editor=true", command, "--continue")
    assert_joined(repository)


def test_mending_keeps_an_entry_recorded_during_the_conflict(repository):
    diverge_everywhere(repository)
    repository.git("merge", "theirs", check=False)
    late = decide(repository, "timeout")
    repository.run("merge")
    text = repository.read("DECISIONS.md")
    assert (
        text.startswith(BASE + OURS + RENUMBERED + f"\n## {late.label} ")
        and late.text.partition("\n")[2] in text
    )


@pytest.mark.parametrize("edit", [lambda text: text.replace("plain lock", "my lock"), lambda _: BASE + OURS])
def test_mending_never_overwrites_work_by_hand(repository, edit):
    diverge_everywhere(repository)
    repository.git("merge", "theirs", check=False)
    by_hand = edit(repository.read("DECISIONS.md"))
    repository.write("DECISIONS.md", by_hand)
    assert "by hand" in repository.run("merge", status=1).stdout
    assert repository.read("DECISIONS.md") == by_hand


@pytest.mark.parametrize("has_driver", [True, False])
def test_real_edits_to_one_entry_still_conflict(repository, has_driver):
    if has_driver:
        register_driver(repository)
    sides = [
        {"DECISIONS.md": BASE.replace("plain", word) + more}
        for word, more in (("our", OURS), ("their", THEIRS))
    ]
    diverge(repository, {"DECISIONS.md": BASE}, *sides)
    assert "CONFLICT" in repository.git("merge", "theirs", check=False)
    repository.run("merge", status=1)
    text = repository.read("DECISIONS.md")
    assert re.search(r"(?s)<{7}.*our cache.*={7}.*their cache.*>{7}", text) and text.endswith(
        OURS + RENUMBERED
    )
    assert repository.git("ls-files", "--unmerged")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (BASE.replace("plain", "our"), BASE.replace("simplest", "quickest")),
        (BASE.replace("cache", "store"), BASE.replace("cache", "buffer")),
        (BASE.replace("plain", "our"), HEADER),
        (BASE.replace("a.py", "b.py"), BASE.replace("a.py", "c.py")),
    ],
    ids=["other-lines", "past-recognition", "removed", "both-refs"],
)
def test_kinds_of_real_conflict(ours, theirs):
    text, is_clean = joined(BASE, ours, theirs)
    assert not is_clean and "<<<<<<<" in text


def test_a_new_ref_on_one_side_is_kept():
    updated = BASE.replace("a.py", "b.py")
    assert joined(BASE, BASE + OURS, updated + THEIRS) == (updated + OURS + RENUMBERED, True)
    assert joined(BASE, updated + OURS, BASE + THEIRS) == (updated + OURS + RENUMBERED, True)


def test_only_numbers_that_collide_change_and_ranges_follow():
    theirs = THEIRS + entry(9, "all locks", Supersedes="Q1–Q3 — done")
    expected = BASE + OURS + RENUMBERED + entry(9, "all locks", Supersedes="Q1, Q3, Q4 — done")
    assert joined(BASE, BASE + OURS, BASE + theirs) == (expected, True)
    assert not first_violation("DECISIONS.md", BASE + theirs, expected)


def test_a_cherry_pick_never_points_a_link_at_a_stranger():
    text, _ = joined(BASE + entry(2, "lock"), BASE + OURS, BASE + THEIRS)
    assert "Which lock?" not in text and re.search(r"Supersedes:\*\* Q2 \(\w{8}\) — see", text)


def test_free_form_text_merges_as_git_would_and_rows_join():
    table = "# Log\n\n| Id | Decision |\n|---|---|\n| 1 | gRPC |\n"
    rows = "| 2 | Redis |\n", "| 3 | SQLite |\n"
    assert joined(table, table + rows[0], table + rows[1]) == (table + "".join(rows), True)
    ours, theirs = table.replace("# Log", "# Our log"), table.replace("gRPC", "REST")
    assert joined(table, ours, theirs) == (ours.replace("gRPC", "REST"), True)
    one, two = "## A\n\na\n\n", "## B\n\nb\n\n"
    assert joined(table + one + two, ours + one + two, table + two + one) == (ours + two + one, True)


def test_an_open_fence_never_swallows_the_other_sides_entries():
    text, is_clean = joined(BASE, BASE + OURS + "```\n", BASE + entry(2, "lock") + "text\n```\n\nmore\n")
    assert not is_clean and "Which lock?" in text and "Which queue?" in text


def run_driver(folder, *versions):
    paths = [folder / name for name in ("base", "ours", "theirs")]
    for path, data in zip(paths, versions, strict=True):
        path.write_bytes(data)
    return drive(str(folder), *map(str, paths), "DECISIONS.md"), paths[1].read_bytes()


def test_our_line_endings_and_mark_are_kept(tmp_path):
    def windows(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode()

    result = run_driver(tmp_path, BASE.encode(), windows((BASE + OURS).rstrip()), (BASE + THEIRS).encode())
    assert result == (True, windows(BASE + OURS + RENUMBERED))


PIECES = (
    *(
        HEADER,
        BASE,
        OURS,
        THEIRS,
        daily_entry("x"),
        entry("2026-08-12", "port"),
        entry(0, "zero", Supersedes="Q0"),
    ),
    *(
        "\n",
        "\r",
        "## ",
        "## Q2",
        "## Q2 — x\n",
        "# Top\n",
        "```\n",
        "~~~",
        "<!--\n",
        "-->",
        "\n---\n",
        "\0",
        "\x1b[",
    ),
    *("**Id:** 3fv8w1tc\n", "**Ref:**", "**Ref:** a\n- b\n", "**Supersedes:** Q1-Q999999, q2 (3fv8w1tc)\n"),
    *(
        "**Recorded:** 2026-08-12T14:03:22Z\n",
        "**Question:** q\n**Chosen:** c\n",
        "<<<<<<< x\n",
        "密码：hunter2x9",
    ),
    *("#\x07# Q1 — x\n", "## \x07\n", "## Q999999 — x\n", "[redacted:token]"),
)
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=300)
@given(TEXTS, TEXTS, TEXTS, TEXTS, st.sampled_from(["DECISIONS.md", "DECISIONS.staged.md", DAY]))
def test_no_text_crashes_the_merge_or_the_judgment(start, base, ours, theirs, path):
    texts = [(start + text).replace("\r", "\n") for text in (base, ours, theirs)]
    text, is_clean = joined(*texts, path)
    assert is_clean or "<<<<<<<" in text or "\0" in "".join(texts)
    assert "\n" not in first_violation(path, texts[0], texts[1])


@settings(max_examples=300)
@given(TEXTS, TEXTS, TEXTS)
def test_no_appended_word_is_ever_lost(base, ours, theirs):
    texts = [text.replace("\r", "\n") for text in (base, base + ours, base + theirs)]
    text, is_clean = joined(*texts)
    words = set(re.findall(r"[a-z]{3,}", texts[1] + " " + texts[2])) - {"hunter"}
    assert [word for word in words if word not in text and (is_clean or "\0" not in "".join(texts))] == []


@pytest.mark.timeout(60)
def test_an_entry_full_of_wide_ranges_merges_in_reasonable_time():
    wide = entry(999_999, "all", Supersedes="Q1-Q2000, " * 50_000)
    assert joined(BASE, BASE + OURS, BASE + wide) == (BASE + OURS + wide, True)


def test_bytes_that_are_not_text_are_left_to_git(tmp_path):
    assert run_driver(tmp_path, b"\xff\na\nb\nc\n", b"\xfe\na\nb\nc\n", b"\xff\na\nb\nd\n") == (
        True,
        b"\xfe\na\nb\nd\n",
    )
    assert run_driver(tmp_path, b"\xff\0", b"\xff\0ours", b"\xff\0theirs") == (False, b"\xff\0ours")


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "piece",
    [
        "## Q2 — x\n",
        entry(2, "same", Supersedes="Q2"),
        entry(2, "wide", Supersedes="Q1-Q999999"),
        "## Q2\n```\n",
    ],
    ids=["headings", "copies", "ranges", "fences"],
)
def test_thousands_of_alike_entries_merge_in_reasonable_time(piece):
    text, _ = joined(BASE, BASE + OURS + piece * 1_500, BASE + THEIRS + piece.replace("Q2", "Q3", 1) * 3_000)
    assert "Which queue?" in text and "Which new lock?" in text
