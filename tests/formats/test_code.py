import pytest

from whyso.formats import code


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x = 1  # it's not redis"),
        ("a.py", 'def f():\n    """Why not\n    redis?"""'),
        ("a.ts", "/* no\n * redis */ const url = 'http://x' // redis"),
        ("a.rs", "fn f<'a>(x: &'a str) {} // redis"),
        ("a.rs", "fn f<'a>() {} // it's redis"),
        ("a.sql", "select 1 -- redis"),
        ("a.vue", "<!-- redis -->"),
        ("Dockerfile", "# redis"),
        ("a.yml", "cache: none # redis"),
        ("a.yml", "a: x`\n# redis\nb: y`"),
        ("a.ini", "; redis"),
        ("a.rb", "=begin\nredis\n=end"),
        ("README.md", "import redis"),
        ("notes.txt", "redis"),
    ],
)
def test_comments_and_prose_are_no_code(path, text):
    assert "redis" not in code.code_in(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x = '#'; import redis"),
        ("a.py", 'run(\n    """select redis"""\n)'),
        ("a.js", "get('http://x/*'); require('redis') /* y */"),
        ("a.c", "#include <redis.h>"),
        ("a.php", "#[Cache(redis)]"),
        ("a.sh", "echo ${#x} redis"),
        ("requirements-dev.txt", "redis>=5"),
        ("package.json", '{"redis": "^5", "description": "A small shop"}'),
        ("ci.yml", "- name: Start all the services\n  uses: acme/redis@v2"),
    ],
)
def test_code_and_manifests_are(path, text):
    found = code.code_in(path, text)
    assert "redis" in code.without_sentences(found)
    assert found.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "line",
    ['log("We no longer use redis here")', "<p>Why we left redis behind</p>", 'raise E("不再使用 redis")'],
)
def test_a_sentence_for_people_brings_nothing_in(line):
    assert "redis" not in code.without_sentences(line)


def test_only_one_more_use_of_the_whole_name_is_new():
    old = "eval(a)\n"
    assert code.new_uses("eval", old, "x = 1\n  eval(b)\nevaluate(c)\n") == []
    assert code.new_uses("eval", old, "eval(a)\neval(b)\n") == [2]
    assert code.new_uses("@old/ui", "", "import '@old/ui'") == [1]
