"""The dates that questions name."""

from datetime import date

import pytest

from whyso.search.periods import named_in

TODAY = date(2026, 8, 12)  # a Wednesday


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("the call on 2026-03-05", "2026-03-05", "2026-03-05"),
        ("2025年3月的决定", "2025-03-01", "2025-03-31"),
        ("why drop Redis last March?", "2026-03-01", "2026-03-31"),
        ("last August", "2025-08-01", "2025-08-31"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("on May 3, 2023", "2023-05-03", "2023-05-03"),
        ("the 21st of Feb 2024", "2024-02-21", "2024-02-21"),
        ("yesterday", "2026-08-11", "2026-08-11"),
        ("two weeks ago", "2026-07-27", "2026-08-02"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("in 2023", "2023-01-01", "2023-12-31"),
        ("上周定的", "2026-08-03", "2026-08-09"),
        ("上个月", "2026-07-01", "2026-07-31"),
        ("去年三月", "2025-03-01", "2025-03-31"),
        ("三天前", "2026-08-09", "2026-08-09"),
        ("前天", "2026-08-10", "2026-08-10"),
    ],
)
def test_a_named_period_has_these_days(question, first, last):
    period = named_in(question, TODAY)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize(
    "question",
    [
        "may we cache?",
        "port 2048",
        "version 2020.3",
        "many days ago",
        "保留三个月",
        "线上周期",
        "目前年费多少",
    ],
)
def test_other_words_name_no_period(question):
    assert named_in(question, TODAY) is None
