"""Which entry a question finds first, and when a hit counts as weak."""

import shutil
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whyso import Project
from whyso.search import matches
from whyso.search.prompts import bearing_on

LOG = "docs/DECISIONS.md"
OTHERS = {
    "Invoices are sent as PDF": "Accountants print them, and HTML broke in their mail clients.",
    "Images are resized on upload": "Resizing on request kept two workers busy.",
    "Passwords are hashed with Argon2": "It resists graphics cards better than bcrypt.",
    "Translations live beside the code": "A separate service drifted from the release.",
    "Releases go out on Tuesdays": "Nobody wants to mend a release at the weekend.",
    "日志保留三十天": "磁盘空间有限，审计只要求一个月。",
}


def write(scratch, *entries, others=OTHERS):
    """Each entry is a heading and its text. Unrelated ones come first."""
    dated = [(f"2020-01-{day:02} — {title}", text) for day, (title, text) in enumerate(others.items(), 1)]
    scratch.write(
        LOG, "# Decisions\n\n" + "".join(f"## {head}\n\n{text}\n\n" for head, text in (*dated, *entries))
    )


def titles(project, question, **options):
    return [hit.title for hit in project.recall(question, **options)]


def for_prompt(project, prompt):
    with project.index.open():
        return [hit.title for hit in bearing_on(project.index, prompt, 3)]


@pytest.mark.parametrize(
    "question",
    ["缓存", "过期时间", "redis", "ＲＥＤＩＳ", "之前缓存过期是怎么定的？", "緩存過期時間", "Redis的过期"],
)
def test_chinese_is_found_in_any_script_among_many(scratch, project, question):
    others = [
        (f"2021-01-01 — 第{number}号事项", f"之前是怎么定的，时间另议，第{number}次讨论。")
        for number in range(200)
    ]
    write(scratch, ("2021-01-01 — 存储", "决定把Redis缓存过期时间设为五分钟"), *others)
    best = project.recall(question)[0]
    assert (best.title, best.weak) == ("存储", False)


def test_simplified_finds_traditional_with_its_passage(scratch, project):
    write(scratch, ("2021-01-01 — 架構", "無關的開場白。" * 60 + "\n\n後端資料庫改用單一實例。"))
    assert "後端" in project.recall("后端实例")[0].fields["Excerpt"]


@pytest.mark.parametrize(
    ("question", "exact", "near"),
    [
        ("src/lib/i18n.ts", "See `src/lib/i18n.ts`.", "See `lib/src/ts/i18n.json` and `src/i18n/lib.ts`."),
        ("APP_LOCK_TIMEOUT_MS", "Set `APP_LOCK_TIMEOUT_MS`.", "The app has a lock; its timeout is in ms."),
        ("C++", "Written in C++.", "Written in C, plain C."),
        ("C", "Written in C.", "Written in C++ and C#."),
        ("4.7.1", "We are on 4.7.1.", "We had 1.7.4 and 7.4.1."),
        ("cart persister", "See `RedisCartPersister`.", "The cart is kept."),
    ],
)
def test_an_exact_name_beats_its_scattered_parts(scratch, project, question, exact, near):
    write(scratch, ("2021-01-01 — Exact", exact), ("2021-01-02 — Near", near))
    assert titles(project, question)[0] == "Exact"


def test_a_fact_buried_in_a_long_entry_is_found_and_quoted(scratch, project):
    filler = "The meeting went on about other matters for quite some time.\n" * 400
    rivals = [
        (f"2021-01-01 — Note {n}", f"About the {('ferry', 'anchor')[n % 2]} once more.") for n in range(60)
    ]
    write(scratch, ("2021-01-01 — Minutes", f"{filler}The ferry drops anchor at dusk.\n{filler}"), *rivals)
    best = project.recall("ferry anchor dusk")[0]
    assert best.title == "Minutes"
    assert "drops anchor at dusk" in best.fields["Excerpt"]
    assert len(best.fields["Excerpt"]) <= 300


def test_a_named_date_lifts_its_entry_and_hides_no_other(scratch, project):
    last_week = date.today() - timedelta(7)
    text = "The deploy script 部署脚本 changed."
    write(
        scratch,
        *((f"{day} — {name}", text) for day, name in (("2021-03-09", "March"), ("2021-08-12", "August"))),
    )
    scratch.append(
        LOG, f"## {last_week} — Recent\n\n{text}\n\n## {last_week + timedelta(90)} — Later\n\n{text}\n"
    )
    assert titles(project, "deploy script on 2021-08-12")[0] == "August"
    assert titles(project, "deploy script on 10 March 2021")[0] == "March"
    assert titles(project, "deploy script last week")[0] == titles(project, "上周的部署脚本")[0] == "Recent"
    assert titles(project, "what did we decide last week?")[0] == "Recent"
    misremembered = project.recall("why Argon2 in August 2021?")[0]
    assert (misremembered.title, misremembered.weak) == ("Passwords are hashed with Argon2", False)


def test_a_question_with_no_real_match_gives_only_weak_hits(scratch, project):
    write(scratch)
    assert project.recall("kubernetes") == []
    assert [hit.weak for hit in project.recall("which workers schedule the kubernetes ingress rollout?")] == [
        True
    ]


def test_words_that_are_in_every_entry_still_make_good_hits(scratch, project):
    write(scratch, *((f"2021-01-01 — Note {n}", "About the cache.") for n in range(50)))
    assert [hit.weak for hit in project.recall("cache")] == [False] * 5


def test_any_link_of_a_chain_leads_to_the_entry_in_force(scratch, project):
    first = project.record("Which queue?", chosen="RabbitMQ", why="Familiar broker", by="human").entry
    project.revise(first.id, chosen="Kafka", why="Replay")
    last = project.revise(project.recall("Kafka")[0].id, chosen="Postgres", why="One store")
    project.record("Is RabbitMQ removed from the image?", chosen="Later", why="Removed in time", by="human")
    for question in ("familiar broker", "Is the queue still RabbitMQ, the familiar broker?", "Kafka replay"):
        assert project.recall(question)[0].id == last.id
    assert project.recall("familiar broker", all=True)[0].state == "superseded"


def test_an_amendment_comes_first_when_asked_what_holds_but_not_when_asked_why(scratch, project):
    write(
        scratch,
        ("D1 — Sessions last one hour in Redis", "Sessions last one hour. Redis, as it expires keys itself."),
        ("D2 — Longer sign-in", "This amends D1: sessions go on for a day."),
    )
    assert titles(project, "Do sessions last one hour?")[:2] == [
        "Longer sign-in",
        "Sessions last one hour in Redis",
    ]
    assert titles(project, "Why are sessions in Redis?")[0] == "Sessions last one hour in Redis"


def test_a_later_change_that_names_no_entry_comes_first(scratch, project):
    write(
        scratch,
        ("2021-01-01 — Nightly backups", "Nightly backups go to tape."),
        ("2021-06-01 — Cloud backups", "Nightly backups no longer go to tape, as the drive wore out."),
    )
    assert titles(project, "Do nightly backups go to tape?")[:2] == ["Cloud backups", "Nightly backups"]
    assert titles(project, "nightly backups tape")[0] == "Nightly backups"


@pytest.mark.parametrize(
    ("said", "states"),
    [
        ("This reverses D1.", ["superseded", "applied"]),
        ("D1 is superseded. We start over.", ["amended", "applied"]),
        ("This refines D2.", ["applied", "amended"]),
        ("本条取代 D1 的时长、D2 的范围。", ["amended", "amended"]),
        ("D2 的默认方向被本决策取代。", ["applied", "amended"]),
        ("本条不取代 D1。", ["applied", "applied"]),
        ("This updates #1 on the tracker, and replaces the logo.", ["applied", "applied"]),
    ],
)
def test_prose_changes_the_state_of_the_entries_that_it_names(scratch, project, said, states):
    write(scratch, ("D1 — One", "First."), ("D2 — Two", "Second."), ("D3 — Three", said), others={})
    found = {entry.label: entry.state for entry in project.list()}
    assert [found["D1"], found["D2"]] == states


def test_a_rare_state_is_found_behind_many_better_matches(scratch, project):
    many = [(f"2021-01-01 — Cache {n}", "Cache, cache.") for n in range(300)]
    write(scratch, *many, ("2021-01-02 — Idea", "Status: rejected\n\nA second cache, among other things."))
    assert titles(project, "cache", states=["rejected"]) == ["Idea"]


@pytest.mark.parametrize("typed", ["tra", "transl", "translati", "translations", "separate serv"])
def test_a_half_typed_word_finds_its_entry(scratch, project, typed):
    write(scratch)
    best = project.recall(typed, prefix=True)[0]
    assert (best.title, best.weak) == ("Translations live beside the code", False)


@pytest.mark.parametrize(
    ("text", "question", "marked"),
    [
        ("The cached carts, and the art.", "why cache the cart?", ["cached", "carts"]),
        ("決定把Redis緩存過期設為五分鐘", "redis 缓存", ["Redis緩存"]),
        ("A RedisCartPersister in C++, not C.", "cart c++", ["Cart", "C++"]),
        ("Translations travel.", "transl", ["Translations"]),
    ],
)
def test_spans_mark_just_what_matched(text, question, marked):
    assert [text[start:end] for start, end in matches.spans(text, question, prefix=True)] == marked


PIECES = [
    *'"()*:\\+-~^[]{}|&!?/ ',
    "AND",
    "NOT",
    "the",
    "9999-12-31",
    "2021-13-45",
    "last ",
    "may ",
    "999 years ago",
]
PIECES += [
    "13月",
    "上上周",
    "二月30日",
    "İ",
    "😀",
    "ｶ",
    "²",
    "release",
    "日志",
    "a" * 100,
    "C++",
    "1900-01-01",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join), st.booleans())
def test_no_question_is_an_error(scratch, project, question, prefix):
    if not (scratch.root / LOG).exists():
        write(scratch)
    assert "Images are resized on upload" in titles(project, f"resized images {question}", prefix=prefix, n=0)
    assert all(start < end for start, end in matches.spans(question, question, prefix=prefix))
    assert len(for_prompt(project, question)) <= 3


def test_scores_after_edits_are_those_of_a_rebuild(scratch, project):
    def answers(reader):
        asked = ("cache", "long cache minutes", "release weekend")
        return [[(hit.id, hit.score, hit.weak) for hit in reader.recall(each)] for each in asked]

    equals = [(f"2021-01-01 — Note {n:03}", "About the cache.") for n in range(150)]
    for round_ in range(4):
        long = (f"2021-02-01 — Long {round_}", "Minutes of a long meeting on the cache.\n" * (50 + round_))
        write(scratch, *equals[round_ * 9 : 90 + round_ * 20], long)
        incremental = answers(project)
    shutil.rmtree(scratch.root / ".whyso/cache")
    assert incremental == answers(Project(scratch.root))


@pytest.mark.parametrize("others", [0, 2, 6])
def test_the_hook_adds_what_a_prompt_is_about_even_among_few_entries(scratch, project, others):
    write(scratch, others=dict(list(OTHERS.items())[:others]))
    project.record("What is our pricing model?", chosen="Per seat", why="Simple to explain", by="human")
    logs = "".join(f"12:00:{n % 60:02} INFO thread-{n} heartbeat acknowledged\n" for n in range(1_200))
    question = "what did we decide about pricing?"
    for prompt in (
        question,
        f"Fix it: {question}",
        f"{question}\n{logs}",
        f"Look at this.\n{logs}\n{question}",
    ):
        assert for_prompt(project, prompt) == ["What is our pricing model?"]
    for prompt in ("Fix the off-by-one in the CSV export", "model", "", logs, "把这段嵌套的 if 改成提前返回"):
        assert for_prompt(project, prompt) == []


def test_the_hook_adds_only_reviewed_entries_in_force(scratch, project):
    write(
        scratch,
        ("D1 — Pricing per seat", "Status: superseded by D2"),
        ("D2 — One flat fee", "Simpler."),
        ("D3 — Pricing by usage", "Status: rejected"),
    )
    scratch.write("memory/global_mem.txt", "## Pricing\nPricing is looked after by finance.\n")
    assert for_prompt(project, "what did we decide about pricing?") == ["One flat fee"]


def test_an_irregular_verb_is_found_in_its_other_forms(scratch, project):
    scratch.write("docs/decisions.md", "## D1 — Pier\nIt was built of oak.\n\n## D2 — Buoy\nIt is red.\n")
    assert [hit.label for hit in project.recall("what did we build?")] == ["D1"]
