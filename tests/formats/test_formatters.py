"""The same Markdown in another layout gives the same entries, under the real formatters."""

import random
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import paths
from support.strategies import awkward_text

from whyso.formats import daily, journal, kinds
from whyso.formats.escaping import canonical, decode, encode

FORMATTERS = {
    "prettier": ["prettier", "--write"],
    "prettier-wrapping": ["prettier", "--prose-wrap", "always", "--write"],
    "prettier-narrow": ["prettier", "--prose-wrap", "always", "--print-width", "40", "--write"],
    "prettier-unwrapping": ["prettier", "--prose-wrap", "never", "--write"],
    "mdformat": [sys.executable, "-m", "mdformat"],
    "mdformat-wrapping": [sys.executable, "-m", "mdformat", "--wrap", "60"],
    "markdownlint": ["markdownlint", "--fix"],
}
WORDS = [
    *"keep the pier blue because it is cheap, and safe. snake_case 5m 80. a|b #12 + - > $5 [x] (a)[0]".split(),
    *"__init__.py build/*/tmp/* _private *args **bold** <T> &amp; `a_b*c` ` C:\\new\\_x \\d+ ~~old~~".split(),
    *(
        "https://example.com/a_b",
        "缓存五分钟，只读页面不受影响。",
        "使用",
        "**Decided-by:** human",
        "id: 1a000000",
    ),
]
BLOCKS = [
    "\n- it is unused\n- it is large",
    "\n\nA second paragraph",
    "\n## x",
    "\n```sh\nls *\n```",
    "\n---",
    "\n$$\nx",
    "\n- > quoted\n- + plus\n- # x",
    "\n\nSee www.example.com",
]


def phrase(pick, blocks=()):
    return " ".join(["Use", *pick.choices(WORDS, k=pick.randint(1, 25))]) + pick.choice(["", *blocks])


def written_journal(pick):
    texts = [journal.HEADER + "\n"]
    for number in range(40):
        verdict, outcome = pick.choice(
            [("decide", "applied"), ("assume", "assumed"), ("escalate", "escalated")]
        )
        fields = {
            "Id": f"1a{number:06}",
            "Question": phrase(pick) + "?",
            "Options considered": journal.as_list([phrase(pick), pick.choice(["a", "a / b", "a\nb"])]),
            "Chosen": phrase(pick, BLOCKS),
            "Decided-by": f"agent ({verdict})",
            "Justification": phrase(pick, BLOCKS),
            "Outcome": outcome,
            "Ref": "src/**/*.py, pkg/__init__.py",
            "Supersedes": f"1b{number:06} — confirmed; Q7 (1c{number:06}) — only in part",
            "Recorded": "2026-08-12T14:03:22+08:00",
        }
        texts.append(journal.render(f"2026-08-12 — {fields['Question']}", fields))
    return "\n".join(texts)


def written_notes(pick):
    notes = (
        daily.Note(
            phrase(pick) + "?", phrase(pick, BLOCKS), rules=(phrase(pick), phrase(pick)), tags=("a_b", "c")
        )
        for _ in range(20)
    )
    return "\n".join(
        daily.render(note, f"2a{at:06}", "2026-08-12 14:03:22", chinese=at % 2, supersedes=f"2b{at:06}")
        for at, note in enumerate(notes)
    )


BY_HAND = """\
## 2026-01-02 — Keep *all* the logs:

**Question:** Should we keep *all* of the logs that the harbour writes, for a * b days, or only __some__?
**Chosen:** 全部保留，因为磁盘很便宜，而且审计要求我们保留每一条记录，直到合同到期之后的第二年为止，不得提前删除任何内容。
**Decided-by:** agent
**Justification:** Two reasons:
* see https://example.com/logs
* they are small
**Outcome:** assumed

***
"""


def formatted(folder, command, texts):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = subprocess.run([shutil.which(command[0]), *command[1:], *texts], cwd=folder, capture_output=True)
    after = {name: (folder / name).read_text(encoding="utf-8") for name in texts}
    assert after != texts, done.stderr
    return after


def meaning(entry):
    """What whyso wrote comes back to the letter, bar its wrapping. People's Markdown may be respelled."""
    same = (lambda value: "".join(value.split())) if "Id" in entry.fields else canonical
    values = {name: same(value) for name, value in entry.fields.items()}
    return (
        entry.id,
        entry.state,
        entry.date,
        entry.links,
        entry.listed,
        *sorted(values.items()),
        canonical(entry.text),
    )


@pytest.mark.parametrize("command", FORMATTERS.values(), ids=FORMATTERS)
def test_a_formatter_changes_no_entry(tmp_path, command):
    pick = random.Random(1)
    files = {
        "journal.md": (kinds.JOURNAL, written_journal(pick)),
        "notes.md": (kinds.DAILY, written_notes(pick)),
        "by-hand.md": (kinds.JOURNAL, BY_HAND),
        "sample.md": (kinds.JOURNAL, (paths.FIXTURES / "journal/DECISIONS.md").read_text(encoding="utf-8")),
    }
    after = formatted(tmp_path, command, {name: text for name, (_, text) in files.items()})
    for name, (kind, text) in files.items():
        before, now = kind.parse(text, name, 1), kind.parse(after[name], name, 1)
        assert len(before) == len(now) > 0
        for old, new in zip(before, now, strict=True):
            for is_now, was in zip(meaning(new), meaning(old), strict=True):
                assert is_now == was, new.text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("port 80.", "port 81."),
        ("rm build/*", "rm build/"),
        ("rm /tmp", "rm / tmp"),
        ("-1", "1"),
        ("a > b", "a b"),
    ],
)
def test_other_words_are_not_another_layout(one, other):
    assert canonical(one) != canonical(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("### Why\n2024. A dry year", "### Why\n\n2024. A dry year"),
        ("a\n\\|---|---|\nb", "a\n|---|---|\nb"),
        ("a\n|---|---|\nb", "a |---|---| b"),
        ("[a](b 'c')", '[a](b "c")'),
    ],
)
def test_two_layouts_are_alike(one, other):
    assert canonical(one) == canonical(other)


def test_tildes_open_no_fence():
    assert encode("a\n~~~\n- ~~~") == "a\n\\~\\~\\~\n- \\~\\~\\~"


def test_a_wrapped_ref_is_one_line():
    text = "## A\n\n**Question:** a\n**Chosen:** b\n**Ref:** src/a.py,\n*.toml\n"
    assert kinds.JOURNAL.parse(text, "DECISIONS.md", 1)[0].fields["Ref"] == "src/a.py, *.toml"


@given(st.lists(st.sampled_from(WORDS + BLOCKS) | awkward_text, max_size=6).map("".join), st.booleans())
def test_any_text_comes_back_as_it_was_given(text, first_line):
    assert decode(encode(text, first_line=first_line)) == text


@pytest.mark.parametrize("typed", [r"\\server\share\_x", r"match \d+\.\d+\*", "a < b"])
def test_backslashes_that_no_one_escaped_stay(typed):
    assert decode(typed) == typed


@given(st.lists(awkward_text | st.sampled_from(["a / b", "- a", "a /", "1. a\n2. b"]), max_size=4))
def test_options_come_back_one_by_one(options):
    fields = {
        "Id": "1a000000",
        "Options considered": journal.as_list(options),
        "Recorded": "2026-08-12T14:03:22Z",
    }
    (entry,) = kinds.JOURNAL.parse(journal.render("2026-08-12 — x", fields), "DECISIONS.md", 1)
    assert journal.items_of(entry.fields.get("Options considered", "")) == options


def test_a_year_that_opens_a_line_is_no_list_item(scratch, project):
    why = "It broke in\n\n2025. Twice.\n\n1. Mend it"
    note = project.note("Crane", conclusion="2024. That year", why=why).entry
    assert "\n2025\\. Twice.\n\n1. Mend it" in scratch.read(note.path) and "\n2024\\. That" in scratch.read(
        note.path
    )
    assert (note.choice, note.reason) == ("2024. That year", why)
