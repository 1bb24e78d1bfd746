import json
import os
import subprocess
import sys

import pytest

from whyso import Project
from whyso.interfaces.cli import display
from whyso.interfaces.verbs import COMMANDS


@pytest.mark.parametrize("verb", COMMANDS)
def test_every_command_has_help_with_an_example(scratch, verb):
    assert "example" in scratch.run(verb, "--help").stdout


def test_one_verb_names_an_operation_in_the_library_too():
    only_programs = {"serve", "mcp", "hook", "completion"}
    assert [
        verb
        for verb in COMMANDS.keys() - only_programs
        if not any(name.startswith(verb) for name in dir(Project))
    ] == []


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["recal", "x"], 2, "Did you mean `recall`"),
        (["list", "--since", "soon"], 2, "14d"),
        (["list", "--layer", "diary"], 2, "journal"),
        (["list", "-n", "-1"], 2, "0 means all"),
        (["recall", " "], 2, "Give a question"),
        (["show", "nothing"], 1, "whyso list"),
        (["-C", "missing", "list"], 2, "not a folder"),
    ],
)
def test_a_failure_says_what_to_do_in_text_and_in_json(scratch, arguments, status, said):
    assert said in scratch.run(*arguments, status=status).stderr
    assert said in scratch.json(*arguments, status=status)["error"]


def test_an_entry_has_the_documented_keys(scratch, home):
    elsewhere = scratch.at(home)
    written = elsewhere.json(
        "-C", scratch.root, "record", "Which font?", "--chosen", "Serif", "--by", "human"
    )
    (hit,) = json.loads(elsewhere.run("--json", "-C", scratch.root, "recall", "font").stdout)["entries"]
    keys = {"id", "label", "layer", "state", "title", "date", "path", "line", "text", "fields"}
    assert keys | {"verdict"} <= written.keys()
    assert keys | {"score", "history"} <= hit.keys()
    assert scratch.read(hit["path"]).split("\n")[hit["line"] - 1] == hit["text"].split("\n")[0]


def test_dates_narrow_a_list_and_a_search(scratch, project):
    scratch.write(
        "docs/decisions.md",
        "".join(f"## {date} — Buoy {date}\nRed.\n" for date in ("2020-01-05", "2020-02", "2020-03-09")),
    )
    project.record("Which buoy?", chosen="Red", by="human")
    for found in (project.list, lambda **dates: project.recall("buoy", **dates)):
        assert sorted(entry.date for entry in found(since="2020-02-10", until="2020-03")) == [
            "2020-02",
            "2020-03-09",
        ]
        assert [entry.layer for entry in found(since="14d")] == ["journal"]


def test_chinese_is_measured_by_its_width():
    assert display.width("缓存 e\u0301") == 6
    assert display.fitted("缓存过期时间", 8) == "缓存过…"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_colour_and_wrapping_are_for_a_terminal_only(scratch, project):
    project.record("缓存多久？", chosen="五分钟" * 30, by="human")
    ours, theirs = os.openpty()
    subprocess.run(["whyso", "recall", "缓存"], cwd=scratch.root, stdout=theirs, check=True)
    on_terminal = os.read(ours, 10_000).decode()
    assert "\x1b[" in on_terminal
    assert max(display.width(line) for line in on_terminal.split("\r\n") if "五" in line) <= 80
    assert "\x1b" not in scratch.run("recall", "缓存").stdout


def test_chinese_survives_a_legacy_console_encoding(scratch, project, monkeypatch):
    project.record("缓存多久？", chosen="五分钟", by="human")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "五分钟" in scratch.run("recall", "缓存").stdout


@pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere arguments are not bytes in the locale's encoding"
)
def test_arguments_are_utf8_whatever_the_locale(scratch, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert scratch.json("record", "缓存多久？", "--chosen", "a", "--by", "human")["title"] == "缓存多久？"
    assert "不是 UTF-8" in scratch.run("recall", os.fsdecode("缓存".encode("gbk")), status=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4")
def test_bash_completes_commands_and_flags(scratch):
    script = scratch.run("completion", "bash").stdout
    ask = 'COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _shtab_whyso; echo "${{COMPREPLY[@]}}"'
    asks = "\n".join(ask.format(words) for words in ("whyso reco", "whyso record --irr"))
    assert subprocess.run(
        ["bash"], input=f"{script}\n{asks}", capture_output=True, text=True
    ).stdout.split() == ["record", "--irreversible"]


@pytest.mark.parametrize(
    "arguments", [["recall", "font"], ["record", "Which?", "--chosen", "a", "--why", "b", "--reversible"]]
)
def test_the_main_commands_import_nothing_heavy(scratch, project, arguments):
    project.record("Which font?", chosen="Serif", by="human")
    command = [sys.executable, "-X", "importtime", "-m", "whyso", *arguments]
    lines = subprocess.run(
        command, cwd=scratch.root, capture_output=True, text=True, check=True
    ).stderr.splitlines()
    heavy = {
        "mcp",
        "starlette",
        "jinja2",
        "click",
        "numpy",
        "onnxruntime",
        "dataclasses",
        "subprocess",
        "tqdm",
    }
    assert heavy.isdisjoint(line.rpartition("|")[2].strip() for line in lines)


def test_a_date_from_git_counts_in_filters_and_a_label_needs_no_zeros(repository, project):
    repository.write("docs/decisions.md", "## ADR-0003 — Buoy\nRed.\n")
    repository.git("add", "-A")
    repository.git("commit", "-qm", "Old", "--date", "2020-01-05T12:00:00")
    for found in (project.list, lambda **dates: project.recall("buoy", **dates)):
        assert [entry.date for entry in found(until="2021-01-01")] == ["2020-01-05"]
        assert found(since="1d") == []
    assert project.show("adr-3").entry == project.show("3").entry


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_the_word_hook_as_an_argument_hides_no_failure(scratch):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            ["whyso", "recall", "hook"], cwd=scratch.root, stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, b"Cannot print" in done.stderr) == (1, True)


def test_an_error_spells_a_parameter_as_its_flag(scratch):
    assert "--layer must be one of" in scratch.run("list", "--layer", "nowhere", status=2).stderr
    assert "-n must be a count" in scratch.run("list", "-n", "-1", status=2).stderr
