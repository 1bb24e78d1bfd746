"""Every message has its Chinese, and everything that a person reads follows the language."""

import ast
import json
import re

import pytest
from support import translations

from whyso.base.text import is_han

CATALOG = {each.id: each.string for each in translations.stored() if each.id}


def placeholders(text):
    return set(re.findall(r"\{[^{}]*\}|%(?:\(\w+\))?[sr]", text))


def is_english_free(text):
    """No run of three English words, outside commands and flags."""
    return not re.search(r"[a-z]+ [a-z]+ [a-z]{2,}", re.sub(r"`[^`]*`|whyso [^\n]*", "", text))


def test_the_catalog_has_every_message_and_is_compiled():
    assert CATALOG.keys() == translations.messages().keys(), translations.__doc__
    assert translations.MO.read_bytes() == translations.compiled(translations.stored()), translations.__doc__


def test_no_message_lacks_a_translation_or_a_placeholder():
    pairs = [(key, text) if isinstance(key, str) else (key[1], text[0]) for key, text in CATALOG.items()]
    assert [key for key, text in pairs if not text or placeholders(text) != placeholders(key)] == []


def test_no_message_is_put_together_before_it_is_translated():
    built = [
        f"{path}:{call.lineno}"
        for path, _, call in translations.marking_calls()
        if isinstance(call.args[0], ast.JoinedStr | ast.BinOp)
    ]
    assert built == []


def test_what_a_person_reads_follows_the_setting(repository):
    repository.write(".whyso/config.toml", 'language = "zh"\n')
    call = ("record", "缓存多久？", "--chosen", "五分钟", "--why", "页面只读", "--reversible")
    said = [
        repository.run(*call).stdout,
        repository.run("record", "清空旧表？", "--risk", "数据丢失", status=3).stdout,
    ]
    said += [
        repository.run(*command, status=None).stderr
        for command in (["show", "无"], ["record"], ["list", "-n", "x"])
    ]
    said += [
        repository.run(*command).stdout
        for command in (["review"], ["handoff"], ["check"], ["--help"], ["record", "-h"])
    ]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repository.root)})
    said.append(
        json.loads(repository.run("hook", "claude-code", stdin=event).stdout)["hookSpecificOutput"][
            "additionalContext"
        ]
    )
    repository.run("confirm", repository.json(*call)["id"])
    said.append(repository.read("DECISIONS.md").replace("relayed by agent", ""))
    for text in said:
        prose = "\n".join(line for line in text.split("\n") if not line.startswith(("      --why", "<!--")))
        assert any(map(is_han, prose)), text
        assert is_english_free(prose), text
    assert repository.json(*call)["verdict"] == "decide"


@pytest.mark.parametrize(
    ("title", "locale", "is_chinese"),
    [
        ("缓存多久", "C.UTF-8", True),
        ("Cache time", "zh_CN.UTF-8", False),
        ("", "zh_CN.UTF-8", True),
        ("", "C.UTF-8", False),
    ],
)
def test_auto_follows_the_records_and_then_the_locale(scratch, monkeypatch, title, locale, is_chinese):
    monkeypatch.setenv("LANG", locale)
    if title:
        scratch.write("docs/adr/0001-cache.md", f"# {title}\n\n## Decision\n\n5m\n")
    assert any(map(is_han, scratch.run("review").stdout)) == is_chinese


def test_the_first_record_is_answered_in_its_own_language(scratch):
    said = scratch.run("record", "缓存多久？", "--chosen", "五分钟", "--by", "human").stdout
    assert is_english_free(said) and any(map(is_han, said)), said
