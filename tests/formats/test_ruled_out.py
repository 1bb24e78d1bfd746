import pytest

from whyso.formats.ruled_out import affirmed
from whyso.operations.workspace import Workspace


def ruling_out(scratch, text):
    with Workspace(scratch.root).index.open() as catalog:
        return [(match.option, match.is_listed) for _, match in catalog.ruling_out(text)]


def decide(project, question, options, chosen):
    return project.record(question, options=options, chosen=chosen, by="human").entry


@pytest.mark.parametrize(
    ("options", "chosen", "expected"),
    [
        (["SQLite", "Redis", "Files"], "SQLite", "Redis\nFiles"),
        (["5m", "1h"], "5m", "1h"),
        (
            ["Codecov (an outside service)", "Our own script"],
            "Keep our own script",
            "Codecov (an outside service)",
        ),
        (["Redis", "Redis Cluster"], "Redis", "Redis Cluster"),
        (["Redis", "Postgres"], "Postgres, not Redis", "Redis"),
        (["(a) Poll", "(b) Push"], "(b)", "(a) Poll"),
        (["消息队列", "定时轮询"], "采用定时轮询", "消息队列"),
        (["Redis", "Memcached"], "SQLite", "Redis\nMemcached"),
        (["Redis", "Memcached"], "The second", None),
    ],
)
def test_the_options_that_were_not_chosen_are_ruled_out(project, options, chosen, expected):
    assert decide(project, "Which?", options, chosen).fields.get("Ruled out") == expected


def test_an_open_escalation_rules_nothing_out(scratch, project):
    project.record("Which store?", options=["Redis", "SQLite"], chosen="SQLite", reversible=False)
    assert ruling_out(scratch, "Redis or SQLite") == []


@pytest.mark.parametrize(
    ("option", "text", "matches"),
    [
        ("Redis", "import redis", True),
        ("Redis for sessions", "Cache the pages in Redis", True),
        ("long polling", "Switch the feed to long-polling", True),
        ("Chart.js", "draw it with chart.js", True),
        ("S3", "Upload them to S3", True),
        ("消息队列", "把通知改成走消息队列", True),
        ("Redis", "Redistribute the load", False),
        ("Redis cluster", "One Redis", False),
        ("Store in cookies", "Store the flag", False),
        *(
            (value, f"Set it to {value}", False)
            for value in ("yes", "No", "5m", "30 days", "Green", "v2", "删除")
        ),
    ],
)
def test_only_a_name_matches_across_questions(scratch, project, option, text, matches):
    decide(project, "Which?", [option, "Quartz"], "Quartz")
    assert ruling_out(scratch, text) == ([(option, True)] if matches else [])


def test_a_replaced_decision_no_longer_rules_anything_out(scratch, project):
    first = decide(project, "Which store?", ["Redis", "SQLite"], "SQLite")
    project.revise(first.id, chosen="Redis")
    assert ruling_out(scratch, "Redis") == []
    assert ruling_out(scratch, "SQLite") == [("SQLite", True)]


def test_an_adr_rules_out_its_other_options_and_a_rejected_one_its_own(scratch):
    scratch.write(
        "docs/adr/0001-charts.md",
        '# Charts\n\n## Considered Options\n\n* Plotly\n* Vega-Lite\n\n## Decision Outcome\n\nChosen option: "Vega-Lite", because Plotly is large.\n',
    )
    scratch.write("docs/adr/0002-queue.md", "# Use RabbitMQ\n\n## Status\n\nRejected\n")
    assert ruling_out(scratch, "Plotly and Vega-Lite") == [("Plotly", True)]
    assert ruling_out(scratch, "add rabbitmq") == [("Use RabbitMQ", True)]


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("We parse with lxml rather than `html5lib`, which is slow.", "import html5lib"),
        ("Replace Moment with Luxon.", "const moment = require('moment')"),
        ("Celery was rejected for its size.", "pip install celery"),
        ("构建不再使用 Webpack，改为 Vite。", "webpack.config.js"),
    ],
)
def test_prose_rules_out_what_it_turns_down_but_less_surely(scratch, sentence, text):
    scratch.write(
        "docs/adr/0001-tools.md", f"# Tools\n\n## Context\n\nNever Nginx.\n\n## Decision\n\n{sentence}\n"
    )
    assert [is_listed for _, is_listed in ruling_out(scratch, text)] == [False]
    assert ruling_out(scratch, "lxml Luxon Vite Nginx") == []


def test_a_name_that_the_whole_project_uses_is_not_ruled_out_by_one_sentence(scratch):
    for number in range(1, 6):
        scratch.write(f"docs/adr/000{number}-a.md", f"# Step {number}\n\n## Decision\n\nIt runs in Docker.\n")
    scratch.write("docs/adr/0006-b.md", "# Keys\n\n## Decision\n\nNever pass keys to Docker.\n")
    assert ruling_out(scratch, "Build the Docker image") == []


def test_a_choice_does_not_pick_what_it_turns_down():
    assert "Redis" not in affirmed("SQLite instead of Redis") + affirmed("SQLite, not Redis") + affirmed(
        "不用 Redis，用 SQLite"
    )
    assert "SQLite" in affirmed("Replace Redis with SQLite")
