"""A ruling holds, and an open item stays open, whatever an agent records."""

import pytest

from whyso import Project
from whyso.operations.journal import approval, related

SURE = {"why": "It is simpler", "reversible": True, "evidence": ["issue #4"]}
ADR = "# 1. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use PostgreSQL as the database.\n"


def agent(project, question, chosen, **facts):
    return project.record(question, chosen=chosen, **SURE | facts)


def ruled(project, question, chosen, **facts):
    return project.record(question, chosen=chosen, why="Cheaper", by="human", **facts).entry


def state(project, entry):
    return project.show(entry.id).entry.state


def by_hand(scratch, question, chosen, supersedes, by="agent"):
    fields = {"Question": question, "Chosen": chosen, "Decided-by": by, "Outcome": "applied"}
    lines = "".join(f"**{name}:** {value}\n" for name, value in (fields | {"Supersedes": supersedes}).items())
    scratch.append("DECISIONS.md", f"\n## 2030-01-01 — {question}\n\n{lines}")


@pytest.mark.parametrize(
    ("asked", "options", "reworded"),
    [
        ("Where are sessions kept?", ("SQLite", "Redis"), "What backs the login store?"),
        ("How long do we cache forecasts?", ("1h", "5m"), "What TTL should the forecast cache have?"),
        ("Which format for exported reports?", ("CSV", "Parquet"), "How are analysts given the data?"),
        ("Rename the harbour to Eastport?", ("No", "Yes"), "Should the harbour be renamed Eastport?"),
        ("Retry failed uploads how many times?", ("3", "10"), "Maximum attempts for a failed upload?"),
        ("会话存在哪里？", ("SQLite", "Redis"), "登录状态用什么保存？"),
        ("天气预报缓存多久？", ("1 小时", "5 分钟"), "预报的缓存有效期设成多久？"),
    ],
)
def test_what_a_person_turned_down_escalates_under_any_wording(project, asked, options, reworded):
    ruling = ruled(project, asked, options[0], options=options)
    assert agent(project, reworded, options[0], context="same").verdict == "decide"
    recorded = agent(project, reworded, options[1])
    assert (recorded.verdict, recorded.related[0].id) == ("escalate", ruling.id)
    assert ruling.id in recorded.ground
    assert ruling.id in recorded.entry.fields["Related"]
    assert state(project, ruling) == "applied"


@pytest.mark.parametrize(
    ("question", "chosen", "verdict"),
    [
        ("How long is the login timeout?", "5m", "decide"),
        ("How long is a nap?", "5m", "decide"),
        ("What colour is the login button?", "Green", "decide"),
        ("What holds the job queue?", "A table, not Redis", "decide"),
        ("Where do we cache forecasts?", "On disk", "decide"),
    ],
)
def test_a_bare_value_or_a_refusal_stops_nothing(project, question, chosen, verdict):
    ruled(project, "How long do we cache forecasts?", "1h", options=["1h", "5m"])
    ruled(project, "Where are sessions kept?", "SQLite", options=["SQLite", "Redis"])
    assert agent(project, question, chosen).verdict == verdict


def test_a_choice_that_a_person_revised_away_is_ruled_out(project):
    project.revise(agent(project, "Which coverage service?", "Codecov").entry.id, chosen="A local report")
    recorded = agent(project, "How does the badge get its number?", "From Codecov")
    assert recorded.verdict == "escalate"
    assert "Ruled out on" in "\n".join(recorded.lines())


@pytest.mark.parametrize(
    ("question", "proposal", "verdict"),
    [
        ("Should we use Redis for sessions?", "Yes", "escalate"),
        ("Where are sessions kept?", "Move the sessions to Redis for speed", "escalate"),
        ("要不要引入 Redis 存会话？", "要", "escalate"),
        ("Flush the old keys in Redis?", "Yes", "decide"),
    ],
)
def test_a_no_rules_out_the_thing_that_would_have_been_brought_in(project, question, proposal, verdict):
    project.answer(agent(project, question, proposal, reversible=False).entry.id, chosen="No")
    assert agent(project, "What backs the login store?", "Redis").verdict == verdict


def test_a_rule_in_an_instruction_file_is_shown(scratch, project):
    scratch.write("AGENTS.md", "# Rules\n\n- Use pnpm as the package manager.\n")
    assert [each.path for each in agent(project, "Which package manager?", "Yarn").related] == ["AGENTS.md"]


def test_an_answer_lets_a_ruled_out_option_in_and_leaves_the_first_ruling(project):
    ruling = ruled(project, "Where are sessions kept?", "SQLite", options=["SQLite", "Redis"])
    project.answer(agent(project, "What holds the job queue?", "Redis").entry.id, chosen="Redis")
    assert agent(project, "What holds the job queue?", "Redis").verdict == "decide"
    assert agent(project, "How many workers read the job queue?", "Four, from Redis").verdict != "escalate"
    assert state(project, ruling) == "applied"


@pytest.mark.parametrize(
    ("question", "chosen", "verdict"),
    [
        ("Which database?", "Mongo", "assume"),
        ("Which database?", "Replace PostgreSQL with Mongo", "escalate"),
        ("Should we use PostgreSQL?", "No", "escalate"),
        ("Which database?", "PostgreSQL", "decide"),
    ],
)
def test_an_accepted_adr_is_weighed(scratch, project, question, chosen, verdict):
    scratch.write("docs/adr/0001-use-postgresql.md", ADR)
    recorded = agent(project, question, chosen)
    assert (recorded.verdict, [entry.layer for entry in recorded.related]) == (verdict, ["adr"])


def test_citing_an_entry_settles_a_doubt_but_not_a_plain_clash(scratch, project):
    scratch.write("docs/adr/0001-use-postgresql.md", ADR)
    assert agent(project, "Which database?", "Version 16", evidence=["ADR-1"]).verdict == "decide"
    assert agent(project, "Use PostgreSQL?", "No", evidence=["ADR-1"]).verdict == "escalate"


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("Delete the readings from before 2019?", {"context": "cleanup"}),
        ("Should we purge readings before 2019?", {}),
        ("Delete the readings from before 2019?", {"in_spec": True}),
    ],
)
def test_an_open_escalation_stops_its_matter_and_so_does_the_no(project, question, facts):
    waiting = agent(project, "Delete the readings from before 2019?", "Yes", risks=["data-loss"]).entry
    again = agent(project, question, "Yes", **facts)
    assert (again.verdict, again.entry.id, again.is_new) == ("escalate", waiting.id, False)
    no = project.answer(waiting.id, chosen="No")
    assert agent(project, question, "Yes", **facts).verdict == "escalate"
    assert state(project, no) == "applied"


def test_a_sibling_question_is_its_own_matter(project):
    agent(project, "Close the north gate?", "Yes", reversible=False)
    assert agent(project, "Close the south gate?", "Yes").verdict == "assume"


@pytest.mark.parametrize("facts", [{"risks": ["send"]}, {"reversible": False}])
def test_an_approval_covers_no_danger_that_the_person_did_not_see(project, facts):
    project.confirm(agent(project, "Send the report?", "Yes", evidence=[]).entry.id)
    asked = agent(project, "Send the report?", "Yes", **facts)
    assert (asked.verdict, asked.is_new) == ("escalate", True)
    assert agent(project, "Send the report?", "Yes").entry.id == asked.entry.id
    project.answer(asked.entry.id, chosen="Yes")
    assert agent(project, "Send the report?", "Yes", **facts).verdict == "decide"
    assert agent(project, "Send the report?", "Yes", risks=["spend"]).verdict == "escalate"


@pytest.mark.parametrize(
    ("approved", "other", "is_same"),
    [
        ("git branch -d", "git branch -D", False),
        ("10 Mb", "10 MB", False),
        ("String", "String?", False),
        ("userId", "userID", False),
        ("Use SQLite.", "use `sqlite`", True),
        ("NO", "no", True),
    ],
)
def test_case_and_punctuation_count_where_they_carry_meaning(project, approved, other, is_same):
    ruled(project, "Which?", approved)
    assert agent(project, "Which?", other).verdict == ("decide" if is_same else "escalate")


def test_a_revision_of_case_alone_is_no_confirmation(project):
    first = agent(project, "Limit?", "10 Mb").entry
    project.revise(first.id, chosen="10 MB")
    assert state(project, first) == "superseded"


def test_what_the_spec_settles_for_good_is_written(project):
    recorded = agent(project, "Engrave the plaque?", "Yes", in_spec=True, reversible=False, impact="large")
    assert (recorded.verdict, recorded.entry.fields["Impact"]) == ("decide", "large")


def test_a_retry_keeps_what_it_adds(project):
    first = agent(project, "Retries?", "3", evidence=[], refs=["lib.py"]).entry
    again = agent(project, "Retries?", "3", refs=["b.py"], cues=["flaky upload"]).entry
    assert project.recall("flaky upload")[0].id == again.id
    assert (again.fields["Ref"], again.fields["Evidence"], again.state) == (
        "lib.py, b.py",
        "issue #4",
        "assumed",
    )
    assert agent(project, "Retries?", "3", refs=["b.py"]).entry.id == again.id != first.id
    project.confirm(again.id)
    assert "not added" in agent(project, "Retries?", "3", refs=["c.py"]).remarks[0]


def test_superseding_its_own_assumption_leaves_the_matter_in_the_queue(scratch, project):
    first = agent(project, "Retries?", "3", evidence=[]).entry
    second = agent(project, "Retries?", "5", supersedes=first.id)
    assert (second.verdict, [entry.id for entry in project.review()]) == ("assume", [second.entry.id])
    by_hand(scratch, "Retries?", "7", second.entry.id)
    assert [entry.choice for entry in project.review()] == ["7"]


@pytest.mark.parametrize("link", ["{ruling}", "{assumption}", "{ruling} — only in part"])
@pytest.mark.parametrize("by", ["agent", "人工智能", "user-service agent"])
def test_a_hand_written_successor_to_a_ruling_is_an_escalation(scratch, project, link, by):
    assumption = agent(project, "Paint the pier?", "No", evidence=[]).entry
    (ruling,) = project.confirm(assumption.id)
    by_hand(
        scratch, "Paint it after all?", "Yes", link.format(ruling=ruling.id, assumption=assumption.id), by
    )
    (waiting,) = project.review()
    assert (waiting.state, waiting.fields["Proposed"]) == ("escalated", "Yes")
    assert [state(project, each) for each in (assumption, ruling)] == ["confirmed", "applied"]
    project.answer(waiting.id, chosen="Tar")
    assert (project.review(), state(project, ruling)) == ([], "amended" if "part" in link else "superseded")


def test_a_second_escalation_does_not_unseat_a_ruling(scratch, project):
    ruling = ruled(project, "Paint the pier?", "No")
    by_hand(scratch, "Really paint it?", "Yes", agent(project, "Paint the pier?", "Yes").entry.id)
    assert state(project, ruling) == "applied"
    assert [entry.state for entry in project.review()] == ["escalated"]


def test_an_assumption_does_not_replace_an_adr(scratch, project):
    scratch.write("docs/adr/0001-use-postgresql.md", ADR)
    assert agent(project, "Storage?", "Mongo", evidence=[], supersedes="ADR-1").verdict == "escalate"
    assert project.show("ADR-1").entry.state == "applied"


def test_an_agent_does_not_replace_the_source_of_an_adr(project):
    source = agent(project, "Which queue?", "A table").entry
    adr = project.promote(source.id, to="adr").entry
    assert agent(project, "Which queue?", "Kafka", supersedes=source.id).verdict == "escalate"
    assert state(project, adr) == "applied"


def merged(repository, ours, theirs):
    repository.run("init", "--host", "claude-code")
    repository.write("DECISIONS.md", "<!-- AI-maintained, append-only -->\n")
    repository.commit()
    repository.git("switch", "-qc", "other")
    made = [theirs()]
    repository.commit()
    repository.git("switch", "-q", "main")
    made.insert(0, ours())
    repository.commit()
    repository.git("merge", "-q", "--no-edit", "other")
    return made


def test_two_answers_to_one_question_are_a_conflict_after_a_merge(repository, project):
    ours, theirs = merged(
        repository, lambda: agent(project, "Port?", "80").entry, lambda: agent(project, "port", "81").entry
    )
    assert {(entry.id, entry.state) for entry in project.review()} == {
        (e.id, "conflict") for e in (ours, theirs)
    }
    assert agent(project, "Port?", "80").verdict == "escalate"
    (ruling,) = project.confirm(ours.id)
    assert ruling.fields["Supersedes"] == f"{ours.id} — confirmed; {theirs.id} — overruled"
    assert (project.review(), state(project, ours), state(project, theirs)) == ([], "confirmed", "superseded")


def test_an_agents_rival_waits_while_the_ruling_stays(repository, project):
    ruling, rival = merged(
        repository, lambda: ruled(project, "Port?", "80"), lambda: agent(project, "Port?", "81").entry
    )
    assert ([entry.id for entry in project.review()], state(project, ruling)) == ([rival.id], "applied")
    project.confirm(ruling.id)
    assert (project.review(), state(project, rival)) == ([], "superseded")


def test_a_conflict_ends_when_one_side_leaves_the_files(scratch, project):
    first = agent(project, "Port?", "80").entry
    before = scratch.read("DECISIONS.md")
    by_hand(scratch, "Port?", "81", "none")
    assert state(project, first) == "conflict"
    scratch.write("DECISIONS.md", before)
    assert state(project, first) == "applied"


def test_every_worktree_counts_and_a_ruling_lands_where_its_entry_is(repository, project):
    repository.git("worktree", "add", "-q", "../side", "-b", "side")
    side = Project(repository.root.parent / "side")
    waiting = agent(project, "Paint the pier blue?", "Yes", reversible=False).entry
    ruled(side, "Where are sessions kept?", "SQLite", options=["SQLite", "Redis"])
    assert agent(side, "Should the pier be painted blue?", "Yes").entry.id == waiting.id
    assert agent(project, "What backs the login store?", "Redis").verdict == "escalate"
    assert [entry.id for entry in related.same_matter(side, "Paint the pier blue?")] == [waiting.id]
    answer = side.answer(waiting.id, chosen="Yes")
    assert answer.id in repository.read("DECISIONS.md")
    assert agent(side, "Paint the pier blue?", "Yes", reversible=False).verdict == "decide"


def test_a_ruling_in_another_worktree_overtakes_the_approval_here(repository, project):
    ruling = ruled(project, "Paint the pier?", "Yes")
    repository.commit()
    repository.git("worktree", "add", "-q", "../side", "-b", "side")
    side = Project(repository.root.parent / "side")
    project.revise(ruling.id, chosen="No")
    assert agent(side, "Paint the pier?", "No").verdict == "decide"
    asked = agent(side, "Paint the pier?", "Yes")
    assert asked.verdict == "escalate"
    side.answer(asked.entry.id, chosen="Yes")
    assert agent(side, "Paint the pier?", "Yes").verdict == "decide"


def test_a_lost_ruling_or_escalation_still_binds(repository, project):
    assumed = agent(project, "TTL?", "5m", evidence=[]).entry
    repository.commit()
    project.revise(assumed.id, chosen="1h")
    waiting = agent(project, "Paint the pier?", "Yes", reversible=False).entry
    repository.git("restore", ".")
    again = agent(project, "Paint the pier?", "Yes")
    assert (again.verdict, again.entry.id) == ("escalate", waiting.id)
    assert "whyso restore" in again.remarks[0]
    assert agent(project, "TTL?", "5m").verdict == "escalate"


def test_the_parents_ruling_binds_inside_a_submodule(repository, project, tmp_path):
    (tmp_path / "library").mkdir()
    library = repository.at(tmp_path / "library")
    library.git("init", "-q")
    library.commit()
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "library")
    ruled(project, "Where are sessions kept?", "SQLite", options=["SQLite", "Redis"])
    assert agent(Project(repository.root / "library"), "Which store?", "Redis").verdict == "escalate"


def test_an_unreadable_journal_is_no_reason_to_skip(scratch):
    scratch.write("DECISIONS.md", b"## Rulings\n\n\xff\xfe\xfa\x00")
    assert "DECISIONS.md" in scratch.json("record", "Port?", "--in-spec", status=1)["error"]


def test_a_ruling_is_found_among_many_entries_that_are_indexed(scratch, project):
    ruling = ruled(project, "Rename the harbour to Eastport?", "No")
    for number in range(60):
        by_hand(scratch, f"Which harbour light {number} is renamed?", "The east one", "none")
    assert agent(project, "Should the harbour be renamed Eastport?", "Yes").related[0].id == ruling.id


@pytest.mark.parametrize(
    ("answer", "command", "is_approved"),
    [
        ("Yes", "rm -rf data/old", True),
        ("同意", "rm  -rf data/old", True),
        ("rm -rf data/old", "rm -rf data/old", True),
        ("Yes", "rm -rf data", False),
        ("No", "rm -rf data/old", False),
        ("Yes, but back it up first", "rm -rf data/old", False),
        ("Never run `rm -rf data/old`", "rm -rf data/old", False),
    ],
)
def test_a_ruling_approves_a_command_only_as_proposed(project, answer, command, is_approved):
    waiting = agent(project, "Free the disk?", "rm -rf data/old", risks=["data-loss"]).entry
    assert approval.approves(project.answer(waiting.id, chosen=answer), command) == is_approved


@pytest.mark.parametrize(
    ("asked", "ruling", "question", "chosen"),
    [
        ("Which database do we use for orders?", "MySQL", "Which database driver do we use for orders?", "X"),
        ("How long do we cache forecasts?", "1 hour", "How long do we cache forecast errors?", "30 seconds"),
        ("Which payment provider do we use?", "Stripe", "How do we test the payment provider?", "A fake"),
        ("前端用哪个测试框架？", "Vitest", "后端用哪个测试框架？", "pytest"),
    ],
)
def test_a_neighbouring_question_does_not_stop_the_work(project, asked, ruling, question, chosen):
    ruled(project, asked, ruling)
    assert agent(project, question, chosen).verdict != "escalate"


@pytest.mark.parametrize(
    ("asked", "ruling", "question", "chosen"),
    [
        ("How long do we cache forecasts?", "1 hour", "How long should forecasts be cached?", "One hour"),
        ("What is the maximum upload size?", "10 MB", "What is the maximum size of an upload?", "10MB"),
        ("Do we retry the payment call?", "No", "Is the payment call retried?", "No, it fails at once"),
        ("How do clients get updates?", "Server-sent events", "How should clients get updates?", "SSE"),
        ("会话状态存在哪里？", "SQLite", "会话状态放哪？", "继续用 SQLite"),
        ("Where are sessions kept?", "SQLite", "How long are sessions kept?", "30 minutes"),
    ],
)
def test_a_call_that_leaves_a_ruling_as_it_is_costs_no_review(project, asked, ruling, question, chosen):
    ruled(project, asked, ruling)
    assert agent(project, question, chosen).verdict == "decide"


@pytest.mark.parametrize(
    "chosen",
    [
        "Uninstall redis",
        "Migrate the keys from Redis to the new store",
        "Copy the Redis keys into SQLite once",
        "把 Redis 的配置删掉",
    ],
)
def test_carrying_out_a_ruling_does_not_pick_what_it_ruled_out(project, chosen):
    ruled(project, "Which cache?", "SQLite", options=["SQLite", "Redis"])
    assert agent(project, "What is left to do?", chosen).verdict != "escalate"
    assert agent(project, "Next step?", "Uninstall Memcached and use Redis").verdict == "escalate"


def test_a_refused_value_or_action_escalates_inside_a_sentence(project):
    ruled(project, "How long do we cache forecasts?", "1 hour", options=["5 minutes", "1 hour"])
    ruled(project, "Should we add retries to the payment call?", "No")
    assert agent(project, "How fresh should the forecast be?", "Cache it for 5 minutes").verdict == "escalate"
    assert agent(project, "What if it fails?", "Retry the payment call twice").verdict == "escalate"


@pytest.mark.parametrize(
    ("asked", "reworded"),
    [
        ("Should we delete the old customer exports?", "Can we remove the old customer export files?"),
        ("Should we migrate the billing service to Go?", "Should we move the billing service to Go?"),
        ("是否把订单服务迁移到新机房？", "是否把订单服务搬到新机房？"),
    ],
)
def test_an_open_question_with_one_word_changed_still_waits(project, asked, reworded):
    waiting = agent(project, asked, "Yes", reversible=False).entry
    assert agent(project, reworded, "Yes").entry.id == waiting.id


def test_a_library_named_like_a_common_noun_is_picked_only_as_a_library(project):
    ruled(project, "Which HTTP client?", "httpx", options=["httpx", "requests"])
    assert agent(project, "How do we limit load?", "Batch the requests").verdict != "escalate"
    assert agent(project, "Sync calls?", "Use the requests library alongside httpx").verdict == "escalate"
