import pytest
from support.hook_host import Host


@pytest.fixture
def cache(project):
    options = ["SQLite", "Redis (one more server to run)"]
    return project.record(
        "Where is the cache?", chosen="SQLite", options=options, why="Simple", by="human"
    ).entry


def said(host, path, new, old="pass"):
    call = host.tool_call(path, old, new)
    return host.context("before", **call) + host.context("after", **call)


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "cursor", "opencode"])
def test_added_code_that_brings_in_a_ruled_out_option_is_told_once(repository, cache, name):
    host = Host(repository, name)
    repository.write("app.py", "pass\n")
    lines = said(host, "app.py", "import redis").split("\n")
    assert cache.id in lines[2]
    assert lines[3] == f"  Ruled out on {cache.date}: Redis (one more server to run)"
    assert said(host, "other.py", "import redis") == ""


@pytest.mark.parametrize(
    "command", ["pip install redis", "echo 'redis>=5' >> requirements.txt", "cat > a.py <<E\nimport redis\nE"]
)
def test_so_is_what_a_command_installs_or_writes(host, cache, command):
    assert "Ruled out" in host.context("before", tool_name="Bash", tool_input={"command": command})


def test_comments_prose_removals_and_what_was_there_raise_no_alarm(host, repository, cache):
    repository.write("app.py", '"""The cache.\n\npass\n"""\n')
    repository.write("old.py", "import redis\npass\n")
    assert said(host, "app.py", "Redis") == said(host, "new.py", "x = 1  # not Redis") == ""
    assert said(host, "README.md", "import redis") == said(host, "new.py", "", "import redis") == ""
    assert said(host, "old.py", "redis.get(key)") == ""


def test_a_name_that_a_decision_quotes_is_told_unless_the_code_uses_it(host, repository):
    log = (
        "## 2026-03-01 — Game time\n\nAll timers ask `GameClock.now`. A bare `Time.ticks_ms` broke pausing.\n"
    )
    repository.write("docs/decisions.md", log)
    repository.write("clock.py", "GameClock.now()\n")
    repository.commit()
    assert said(host, "a.py", "start = GameClock.now()") == ""
    assert "broke pausing" in said(host, "a.py", "start = Time.ticks_ms()")


def forbid(repository, entry, *flags):
    repository.run("annotate", entry.id, "--forbid", "legacy_cache", *flags)


def forbidden(repository, *flags):
    problems = repository.json("check", *flags, status=None)["problems"]
    return [
        (each["path"], each["line"], each["severity"]) for each in problems if each["rule"] == "forbidden"
    ]


def test_a_name_that_a_person_forbade_is_denied_for_good_in_its_refs(host, repository, cache):
    forbid(repository, cache, "--ref", "src/", "--by", "human")
    call = host.tool_call("src/a.py", "pass", "legacy_cache.get(1)")
    assert all(cache.id in host.denial(**call) for _ in range(5))
    assert host.denial(tool_name="Bash", tool_input={"command": "echo legacy_cache >> src/a.py"})
    for path, new in [
        ("tools/a.py", "legacy_cache"),
        ("src/a.py", "# legacy_cache"),
        ("src/a.py", "legacy_caches"),
    ]:
        assert host.denial(**host.tool_call(path, "pass", new)) == ""


def test_an_agents_forbidding_binds_nobody(host, repository, cache):
    forbid(repository, cache)
    repository.write("a.py", "legacy_cache.get(1)\n")
    assert host.denial(**host.tool_call("b.py", "pass", "legacy_cache.get(1)")) == ""
    assert forbidden(repository) == []


def test_check_fails_on_new_uses_only(repository, cache):
    repository.write("old.py", "import os\nimport sys\nlegacy_cache.get(1)\n")
    forbid(repository, cache, "--by", "human")
    repository.commit()
    repository.git("switch", "-qc", "work")
    repository.git("mv", "old.py", "moved.py")
    repository.write("notes.md", "legacy_cache\n")
    assert forbidden(repository) == []
    repository.write("新 file.py", "# legacy_cache\nlegacy_cache.get(2)\n")
    assert forbidden(repository) == [("新 file.py", 2, "error")]
    repository.commit()
    assert forbidden(repository) == []
    assert forbidden(repository, "--base", "main") == [("新 file.py", 2, "error")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_check_reads_code_however_it_was_saved(repository, cache, encoding, newline):
    forbid(repository, cache, "--by", "human")
    repository.write("a.ps1", f"# 缓存 legacy_cache{newline}legacy_cache 1{newline}".encode(encoding))
    assert forbidden(repository) == [("a.ps1", 2, "error")]


@pytest.mark.parametrize(
    ("code", "is_told"),
    [
        ("import aioredis", True),
        ("new RedisTemplate()", True),
        ("IORedis()", True),
        ("redistribute()", False),
    ],
)
def test_an_option_is_seen_inside_a_package_or_class_name(host, cache, code, is_told):
    assert ("Ruled out" in said(host, "app.py", code)) == is_told


def test_a_forbidden_name_stays_forbidden_in_a_renamed_folder(host, repository, cache):
    repository.write("src/db/pool.py", "size = 4\n")
    repository.run("annotate", cache.id, "--forbid", "redis", "--ref", "src/db/", "--by", "human")
    repository.commit()
    repository.git("mv", "src/db", "src/store")
    repository.commit()
    assert "forbidden" in host.denial(**host.tool_call("src/store/pool.py", "size = 4", "import redis"))
    assert host.denial(**host.tool_call("src/other.py", "", "import redis")) == ""
