"""The commands here are only ever text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.operations.shell import files, risks
from whyso.operations.shell.script import commands


def read(script):
    return [(command.folder, *command.words) for command in commands(script, "/p") if command.words]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 'b c' \"d\\\"e\" f\\ g h#i # it's a comment", [("/p", "a", "b c", 'd"e', "f g", "h#i")]),
        ("a \\\n  b 2>&1 >out <in c", [("/p", "a", "b", "c")]),
        ("(cd x && a); b", [("/p", "cd", "x"), ("/p/x", "a"), ("/p", "b")]),
        (
            "pushd x >/dev/null; a; popd; b",
            [("/p", "pushd", "x"), ("/p/x", "a"), ("/p/x", "popd"), ("/p", "b")],
        ),
        ('F=x; A=1 sudo -u me timeout 5 a "$PWD/${F}" $U', [("/p", "a", "/p/x", "$U")]),
        ('a "$(b "c )")" `d`', [("/p", "b", "c )"), ("/p", "d"), ("/p", "a", "$b", "$d")]),
        ("a <<-'E' | b\n\tc )'\n\tE\nd", [("/p", "a"), ("/p", "b"), ("/p", "d")]),
        (
            "if a; then b $((1 << 2))\nc; fi",
            [("/p", "a"), ("/p", "b", "$((1 << 2))"), ("/p", "c"), ("/p", "fi")],
        ),
        ("sh -ec 'cd x; a'", [("/p", "sh", "-ec", "cd x; a"), ("/p", "cd", "x"), ("/p/x", "a")]),
        ("ssh -p 22 far a b", [("/p", "ssh", "-p", "22", "far", "a", "b"), ("", "a", "b")]),
    ],
)
def test_a_script_is_read_as_a_shell_would(script, expected):
    assert read(script) == expected


def test_a_command_is_found_after_a_long_here_document():
    script = "cat <<E\n" + "\n" * 50_000 + "a $b " * 200_000 + "\nE\nlast one"
    assert read(script) == [("/p", "cat"), ("/p", "last", "one")]


PIECES = [
    *"'\"`\\()<>|&;$#{}\n =*~\0-",
    "$(",
    "<<",
    " ",
    " ",
    "a",
    "cd ",
    "rm -r ",
    "git ",
    "cp ",
    "find ",
    "ssh ",
    "for ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_makes_the_guards_fail(tmp_path_factory, script):
    folder = str(tmp_path_factory.getbasetemp() / "nowhere")
    assert risks.risk_of(script, folder, folder) in ("", "data-loss")
    assert all(edit.path for edit in files.destroyed(script, folder, lambda _: []))
