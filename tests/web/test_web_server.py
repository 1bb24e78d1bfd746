"""The page's server: who may ask it, what it refuses, and what it draws."""

# ruff: noqa: F401, F811 (imported fixtures)
import json
import os
import re
import socket
import time
from datetime import date
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.web_support import ASSUMPTIONS, ESCALATION, ONE_HOUR, harbour, server, serving

from whyso.interfaces.web import markup
from whyso.operations.review import chain_view, queue_history

READS = ("/", "/search?q=tide", "/timeline", f"/decisions/{ONE_HOUR}", f"/code/{ONE_HOUR}", "/version")
CONFIRM = ("/actions/confirm", {"ids": ASSUMPTIONS})
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3lM6"


def test_requests_without_the_token_or_from_elsewhere_are_refused(harbour, server):
    before = harbour.read("DECISIONS.md")
    for request in (*((path,) for path in READS), CONFIRM):
        refused = [
            server.send(*request),
            server.send(*request, X_Whyso_Token="wrong-é"),
            server.ask(*request, Host="example.com"),
            server.ask(*request, Host="127.0.0.1:1"),
            *(
                server.ask(*request, Origin=each)
                for each in ("http://example.com", "http://127.0.0.1:1", "null")
            ),
        ]
        assert {response.status for response in refused} == {403}
        assert not any(
            response.getheader("set-cookie") or server.token in response.text for response in refused
        )
    assert harbour.read("DECISIONS.md") == before


def test_the_address_reads_only_the_header_writes_and_no_cookie_is_set(harbour, server):
    for path in READS:
        response = server.send(f"{path}{'&' if '?' in path else '?'}token={server.token}")
        assert response.status == 200 and not response.getheader("set-cookie")
        assert re.fullmatch(
            r"(?:[a-z-]+ '(?:none|self)'(?: data:)?(?:; )?)+", response.getheader("content-security-policy")
        )
    assert server.send(f"{CONFIRM[0]}?token={server.token}", CONFIRM[1], Origin=server.origin).status == 403
    assert list(json.loads(server.ask(*CONFIRM, Origin=server.origin).text)["done"]) == ASSUMPTIONS


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for a browser is a shell script")
def test_the_browsers_command_line_gets_an_address_that_works_once(harbour, monkeypatch, tmp_path):
    opener = harbour.write(
        "browser", f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened\n'
    )
    opener.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    with serving(harbour, "--port", "0", opens_browser=True) as server:
        while not (tmp_path / "opened").exists():
            time.sleep(0.05)
        path = (tmp_path / "opened").read_text().strip().removeprefix(server.origin)
        assert server.token not in path
        assert [server.send(path).status for _ in range(2)] == [200, 403]


def test_errors_are_worded_for_the_page_in_the_readers_language(harbour, server):
    def error(language):
        order = {"ids": ASSUMPTIONS, "chosen": " "}
        return json.loads(server.ask("/actions/revise", order, Accept_Language=language).text)["error"]

    assert "“Your choice”" in error("en") and "“你的选择”" in error("zh-CN")
    server.ask("/actions/confirm", {"ids": ASSUMPTIONS[:1]}, Accept_Language="zh-CN")
    assert "Confirmed on review" in harbour.read("DECISIONS.md").rpartition("## ")[2]


def test_bad_requests_get_an_error_and_change_nothing(harbour, server):
    before = harbour.read("DECISIONS.md")
    for path in (
        "/static/../words.py",
        "/static/..%2Fwords.py",
        "/decisions/../../DECISIONS.md",
        "/nowhere",
    ):
        assert server.ask(path).status == 404
    for path in ("/search?since=soon", "/search?layer=raw", "/search?state=<b>"):
        assert server.ask(path).status == 400
    for path in ("/timeline?page=-1", "/timeline?page=999999", "/search?q=%22(%00*&n=" + "9" * 30):
        assert server.ask(path).status == 200
    for order in (
        b"{",
        b"[]",
        {},
        {"ids": []},
        {"ids": "abc"},
        {"ids": [1]},
        {"ids": ["\ud800"]},
        {"path": "x"},
        {"ids": ["x"], "seen": ["x"]},
    ):
        assert server.ask("/actions/confirm", order).status == 400
    assert server.ask("/actions/revise", {"ids": ASSUMPTIONS, "chosen": " "}).status == 400
    assert server.ask("/actions/confirm", {"ids": [*ASSUMPTIONS, ESCALATION]}).status == 409
    assert harbour.read("DECISIONS.md") == before


def test_secrets_written_by_hand_are_masked(harbour, project, server):
    harbour.append(
        "DECISIONS.md", f"\n## Q\n\n**Question:** Which login?\n**Chosen:** {TOKEN}\n**Outcome:** assumed\n"
    )
    id = project.recall("login")[0].id
    for path in ("/", "/timeline", f"/search?q=login+{TOKEN}", f"/decisions/{id}"):
        text = server.ask(path).text
        assert "[redacted:" in text
        assert TOKEN[4:] not in text
    assert TOKEN not in markup.rendered(TOKEN.replace("_", "&#95;"))


def test_sessions_are_on_the_timeline_and_have_pages(harbour, project, server):
    harbour.write(
        ".memory/clients/codex/tasks/20260520.md", "## 会话 01\n\n### 🎯 任务摘要\nRefit the pontoon\n"
    )
    (session,) = project.list(layers=["session"])
    address = f"/decisions/{quote(session.id, safe='')}"
    assert address in server.ask("/timeline").text
    assert "Refit the pontoon" in server.ask(address).text


def test_a_project_keeps_its_port_and_each_run_has_its_own_token(harbour):
    with serving(harbour) as first:
        assert first.host.startswith("127.0.0.1:")
    with serving(harbour) as second:
        assert second.host == first.host
        assert second.send("/", X_Whyso_Token=first.token).status == 403
        with serving(harbour) as beside_it:
            assert beside_it.ask("/").status == 200


def test_a_port_that_cannot_be_had_is_named(scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "--port 0" in scratch.run("serve", "--no-open", "--port", taken.getsockname()[1], status=1).stderr
        )
    assert "65535" in scratch.run("serve", "--no-open", "--port", 70_000, status=2).stderr


def test_the_chart_follows_the_queue(harbour, project):
    levels = {level.day: level[1:] for level in queue_history.queue_levels(project)}
    assert (levels[date(2026, 3, 9)], levels[date(2026, 3, 18)], levels[date(2026, 5, 14)]) == (
        (0, 2),
        (0, 0),
        (1, 4),
    )
    for heading in ("Undated", "2026-02-31", "2026-04"):
        harbour.append(
            "DECISIONS.md", f"\n## {heading} — x\n\n**Question:** {heading}?\n**Outcome:** assumed\n"
        )
    project.answer(ESCALATION, chosen="archive")
    assert queue_history.queue_levels(project)[-1][1:] == (0, len(project.review())) == (0, 6)


def test_a_long_chain_is_shown_around_the_entry(harbour, project):
    ids = [ONE_HOUR]
    for hours in range(2, 50):
        ids.append(project.revise(ids[-1], chosen=f"{hours} hours").id)
    story = chain_view.story(project, ids[25])
    assert (len(story.chain), story.left_out, story.in_force.id) == (40, 11, ids[-1])
    assert story.entry in story.chain
    assert story.links == [(at + 1, "supersedes", at) for at in range(39)]


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("a < b & *c*", "<p>a &lt; b &amp; <em>c</em></p>"),
        ("[a]( JaVa&#115;cript:x) [b](data:text/html,x) [c](//host/) [d](../e.md)", "<p>a b c d</p>"),
        ("![plot](https://example.com/p.png)", '<p><a class="image" href="https://example.com/p.png" rel='),
        ("**A:** one\n**B:** two", "one\n<br><strong>B:"),
        (
            "__init__.py, __all__, build/*/tmp/* and src/**/a/**",
            "<p>__init__.py, __all__, build/*/tmp/* and src/**/a/**</p>",
        ),
        (
            "这是**重点**内容。**Bold**. _Not_ a name",
            "这是<strong>重点</strong>内容。<strong>Bold</strong>. <em>Not</em>",
        ),
        ("|a|\n|-|\n|b|", '<th scope="col">a</th></tr></thead><tr><td>b</td>'),
    ],
)
def test_markdown_is_rendered(markdown, html):
    assert html in markup.rendered(markdown)


PIECES = "<script>|<a href=x>|<!--|\"|'|[|]|(|)|![|javascript:|http://x|&lt;|"
PIECES += "`|```|*|~~|\n|\n\n|> |- |1. |# |[ ] |<|>|\\| "


@given(st.lists(st.sampled_from([*PIECES.split("|"), "|", "\n|-|\n"]), max_size=30).map("".join))
def test_no_markdown_makes_a_tag_of_its_own(markdown):
    known = (
        r"</?(?:p|blockquote|pre|code|li|em|strong|del|div|table|thead|tr|td|th|br|hr|h[2-4]|ul|ol|a)"
        r'(?: (?:class|tabindex|scope|start|rel)="[\w ]+"| hidden| href="(?:http:|mailto:)[^"<>]*")*>'
    )
    assert "<" not in re.sub(known, "", markup.rendered(markdown))
