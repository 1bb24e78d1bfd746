"""The registry of formats."""

import subprocess
import sys

from whyso.base.entries import Entry, derived_id
from whyso.base.vocabulary import Layer, State
from whyso.formats import kinds
from whyso.formats.format import Format


def parse_toy(text, path, first_line):
    return [
        Entry(derived_id(path, line), "", Layer.LOG, State.APPLIED, line, "", path, number, line, {})
        for number, line in enumerate(text.splitlines(), first_line)
    ]


TOY = Format("toy", Layer.LOG, lambda place: not place.is_foreign, parse_toy, endings=(".rulings",))


def test_a_read_only_format_needs_only_its_record_and_a_place_in_the_list(repository, project, monkeypatch):
    monkeypatch.setattr(kinds, "FORMATS", [*kinds.FORMATS, TOY])
    repository.write("a/b/c/team.rulings", "Ship on Fridays\nUse tabs\n")
    repository.commit()
    assert {entry.title for entry in project.list()} == {"Ship on Fridays", "Use tabs"}
    assert (project.recall("tabs")[0].path, project.recall("tabs")[0].line) == ("a/b/c/team.rulings", 2)


def test_telling_a_files_format_imports_no_parser():
    script = "import sys; from whyso.formats import kinds; kinds.format_of('adr/1-a.md'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {name.rpartition(".")[2] for name in loaded.split() if name.startswith("whyso.formats.")} == {
        *("kinds", "format", "places")
    }
