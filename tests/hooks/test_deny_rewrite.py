import pytest
from support.hook_host import PRICING, Host, many_entries


def test_appends_and_free_form_edits_pass_but_rewrites_do_not(host, repository, project):
    repository.write("DECISIONS.md", "## Use tabs\n\nAlways.\n")
    project.record("What is our pricing model?", **PRICING)
    log = project.note("Port", conclusion="It is 5020").entry.path
    text = repository.read("DECISIONS.md")

    def written(content):
        return {"tool_name": "Write", "tool_input": {"file_path": "DECISIONS.md", "content": content}}

    assert host.denial(**written(text + "\n## 2027-01-01 — More\n\n**Question:** x\n**Chosen:** y\n")) == ""
    assert host.denial(**host.tool_call("DECISIONS.md", "Always.", "Mostly.")) == ""
    assert host.denial(**host.tool_call("DECISIONS.md", "src/billing.py", "src/price.py")) == ""
    assert "append-only" in host.denial(**written("# Tidied\n"))
    assert "whyso note" in host.denial(**host.tool_call(str(repository.root / log), "5020", "80"))


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("sed -i 's/flat/round/' DECISIONS.md", True),
        ("echo x > DECISIONS.md", True),
        ("ls && rm -rf memory", True),
        ("cd memory/daily_logs; rm *.md", True),
        ("cat new | tee DECISIONS.md", True),
        ("cp /tmp/new.md ./DECISIONS.md", True),
        ("LC_ALL=C sed -i s/a/b/ DECISIONS.md", True),
        ("# don't keep it\nrm DECISIONS*", True),
        ("rm -rf .memory", True),
        ("rm -rf *", True),
        ('rm "$PWD/DECISIONS.md"', True),
        ("cp ../DECISIONS.md .", True),
        ("mv -t . ../DECISIONS.md", True),
        ("mv memory /tmp", True),
        ("(cd src && make); rm \\\n DECISIONS.md # it's junk", True),
        ("git -C . rm -f DECISIONS.md", True),
        ("for f in README.md DECISIONS.md; do perl -pi.bak -e s/a/b/ $f; done", True),
        ("find . -name '*.md' -print0 | xargs -0 sed -i s/a/b/", True),
        ("bash -c 'rm {a,DECISIONS}.md'", True),
        ("git clean -fd", True),
        ("pushd build && rm -f *.md", False),
        ("(cd build 2>/dev/null && rm -f *.md)", False),
        ("perl -Mstrict -ne print DECISIONS.md; ruby -Ilib lint DECISIONS.md", False),
        ("rm -rf .venv # keep DECISIONS.md", False),
        ("git rm -n DECISIONS.md", False),
        ("cp ../notes.md . && cp -n ../DECISIONS.md .", False),
        ("find . -name '*.pyc' -delete", False),
        ("ssh far rm DECISIONS.md", False),
        ("grep '>' DECISIONS.md", False),
        ("git rm --cached DECISIONS.md", False),
        ("sed -i '$a more' DECISIONS.md", False),
        ("echo x >> DECISIONS.md", False),
        ("sed -n 1,5p DECISIONS.md > /tmp/head.md", False),
        ("cp DECISIONS.md /tmp/copy.md && git add DECISIONS.md", False),
        ("git commit -m 'rm DECISIONS.md > memory'", False),
        ("cat >> DECISIONS.md <<'END'\nrm DECISIONS.md\nEND", False),
    ],
)
def test_a_shell_may_read_and_append_but_not_overwrite(host, project, command, is_denied):
    project.record("What is our pricing model?", **PRICING)
    project.note("Port", conclusion="It is 5020")
    project.session_start("codex", "dev")
    assert ("append-only" in host.denial(tool_name="Bash", tool_input={"command": command})) == is_denied


def test_git_may_put_a_record_back_only_when_no_entry_is_lost(repository, project):
    commands = [
        "git checkout HEAD DECISIONS.md",
        "git checkout -- .",
        "git restore -SW .",
        "git reset --hard",
    ]

    def denied(*commands):
        calls = {each: {"tool_name": "Bash", "tool_input": {"command": each}} for each in commands}
        return [
            "append-only" in Host(repository, session=each).denial(**call) for each, call in calls.items()
        ]

    project.record("What is our pricing model?", **PRICING)
    repository.commit()
    assert not any(denied(*commands))
    project.record("Which font?", chosen="Serif", by="human")
    assert all(denied(*commands))
    assert not any(
        denied("git checkout -b next", "git checkout main", "git restore --staged .", "git restore src")
    )


def test_a_shell_tools_own_folder_counts(repository, project):
    log = project.note("Port", conclusion="It is 5020").entry.path
    folder, name = log.rsplit("/", 1)
    call = {"tool_name": "run_shell_command", "tool_input": {"command": f"rm {name}", "dir_path": folder}}
    assert "append-only" in Host(repository, "gemini").denial(**call)


def test_another_layout_of_the_same_entries_is_no_rewrite(host, repository, project):
    project.record("What is our pricing model?", **PRICING)
    content = (
        repository.read("DECISIONS.md").replace("fee for", "fee\nfor").replace("**Chosen:**", "__Chosen:__")
    )
    assert host.denial(tool_name="Write", tool_input={"file_path": "DECISIONS.md", "content": content}) == ""


def test_a_large_journal_is_protected_alike(host, repository):
    repository.write("DECISIONS.md", many_entries(5000))
    assert "1a002500" in host.denial(
        **host.tool_call("DECISIONS.md", "**Id:** 1a002500\n**Q", "**Id:** 1a002500\nx\n**Q")
    )
    last = repository.read("DECISIONS.md")[-700:]
    assert (
        host.denial(**host.tool_call("DECISIONS.md", last, f"{last}\n## 2027-01-01 — More\n\nText\n")) == ""
    )


def test_a_hook_lets_go_after_repeated_denials(host, project):
    project.record("What is our pricing model?", **PRICING)
    call = host.tool_call("DECISIONS.md", "flat", "round")
    assert [bool(host.denial(**call)) for _ in range(4)] == [True, True, True, False]
    assert "whyso restore" in host.context("before", **call)
