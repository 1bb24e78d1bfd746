import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import command_reference

import whyso
from whyso.formats import kinds

CHECKOUT = Path(__file__).parent.parent
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


def typed_at_a_terminal(script, folder):
    """What a person who runs the script sees. They quit `review` at its first prompt."""
    import termios

    ours, theirs = os.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(
        ["bash", "-ec", f"{script}\ntrue"], cwd=folder, start_new_session=True, **ends
    ) as shell:
        os.close(theirs)
        shown, answered = b"", 0
        with suppress(OSError):  # how Linux reports the end
            while chunk := os.read(ours, 4096):
                shown += chunk
                if shown.count(b"[q]") > answered:
                    # Switching to single keys drops what was typed before it.
                    while termios.tcgetattr(ours)[3] & termios.ICANON:
                        time.sleep(0.01)
                    answered += os.write(ours, b"q")
    os.close(ours)
    assert shell.returncode == 0, shown.decode()
    return shown.decode()


def comparable(output):
    """Without what differs from run to run: ids, dates, line numbers, the user's name and line breaks."""
    output = output.replace("ruled by Test", "a person's ruling").replace("由 Test 裁定", "人工裁定")
    return re.sub(r"\b\d[0-9a-z]{7}\b|\d{4}-\d\d-\d\d|(?<=md):\d+|#L\d+|\\n|\s", "", output, flags=re.ASCII)


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_the_examples_run_and_print_what_is_shown(repository, page, tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples/harbour", repository.root, dirs_exist_ok=True)
    repository.commit("Harbour")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("NO_COLOR", "1")
    printed = comparable(typed_at_a_terminal("\n".join(blocks(page, "sh")), repository.root))
    for output in blocks(page, "output"):
        for piece in output.split("…"):
            assert comparable(piece) in printed
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=repository.root, check=True)


def test_the_readme_lists_every_page():
    table = (CHECKOUT / "README.md").read_text(encoding="utf-8").partition("## Documentation")[2]
    assert [page.name for page in CHECKOUT.glob("docs/*.md") if f"(docs/{page.name})" not in table] == []


def test_one_version_is_named_everywhere():
    plugin = json.loads((CHECKOUT / ".claude-plugin/plugin.json").read_text(encoding="utf-8"))
    newest = re.search(r"(?m)^## (\d\S*)", (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8"))[1]
    assert plugin["version"] == newest == whyso.__version__


def test_the_formats_page_shows_whole_entries():
    journal, daily = blocks(CHECKOUT / "docs/formats.md", "markdown")[:2]
    assert [entry.state for entry in kinds.JOURNAL.parse(journal, "DECISIONS.md", 1)] == ["assumed"]
    assert [entry.state for entry in kinds.DAILY.parse(daily, "2026-08-12.md", 1)] == ["applied"]


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.page(), (
        command_reference.__doc__
    )


def without_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
