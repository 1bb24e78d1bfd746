"""Drafting from transcripts, and accepting or dismissing the drafts."""

import json
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import paths
from support.transcript_hosts import FIXTURES, HOSTS, install_sample, say

from whyso.base import files
from whyso.formats import daily
from whyso.operations.backfill.conclusions import pick
from whyso.operations.backfill.drafting import backfill
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace

DRAFTS = "memory/daily_logs_backfill"
QUEUE = (
    "Which queue should the mailer use?",
    "We'll go with RabbitMQ for the mailer. Kafka is too much to run, because volume is low."
    " Next, add a dead-letter queue.",
)
CACHE = ("缓存过期时间设多少合适？", "决定把缓存过期时间设为五分钟。因为看板是只读的。")
CHAT = ("thanks!", "You're welcome.")
LABELLED = sorted((paths.CHECKOUT / "benchmarks" / "backfill_sets").glob("*.jsonl"))


def drafted(scratch, *flags):
    return scratch.json("backfill", *flags)["entries"]


def drafts_text(scratch):
    return "".join(path.read_text("utf-8") for path in sorted((scratch.root / DRAFTS).glob("*.md")))


@pytest.mark.parametrize("labelled", LABELLED, ids=lambda path: path.stem)
def test_most_drafts_are_real_conclusions(labelled):
    cases = [json.loads(line) for line in labelled.read_text("utf-8").splitlines()]
    picked = [bool(case["key"]) for case in cases if pick(case["user"], [case["agent"]])]
    assert sum(picked) >= 0.8 * len(picked)
    assert sum(picked) >= 0.5 * sum(bool(case["key"]) for case in cases)


@pytest.mark.parametrize("host", HOSTS)
def test_a_draft_points_at_its_source_and_is_made_once(scratch, host):
    path = say(host, scratch.root, *CHAT, *QUEUE)
    workspace = Workspace(scratch.root)
    (draft,) = backfill(workspace)
    assert (draft.layer, draft.state, draft.choice) == ("backfill", "draft", QUEUE[1].partition(" Kafka")[0])
    assert "volume is low" in draft.reason and "dead-letter" in draft.fields["Next steps"]
    source = transcripts.find(workspace, draft.fields["Source"].split()[0])
    assert source.title == QUEUE[0] and f"{path}:{source.line}" in draft.fields["Source"]
    before = drafts_text(scratch)
    say(host, scratch.root, None, "I chose durable queues for the mailer as well.")
    say(host, scratch.root, *QUEUE, session="fork")
    assert backfill(workspace) == [] and drafts_text(scratch) == before


@pytest.mark.parametrize("host", HOSTS[:4])
def test_a_hooks_round_does_not_hide_the_captured_conclusion(scratch, host):
    install_sample(host, scratch.root)
    assert [draft.choice for draft in backfill(Workspace(scratch.root))] == ["I chose 300 seconds."]


def test_generic_agents_session_is_drafted_once_from_log_archive_and_digest(scratch):
    log = scratch.write(
        "temp/model_responses/model_responses_1.txt", (FIXTURES / "generic-agent-json.txt").read_bytes()
    )
    digest = scratch.write(
        "memory/L4_raw_sessions/all_histories.txt", (FIXTURES / "generic-agent-digest.txt").read_bytes()
    )
    with zipfile.ZipFile(digest.with_name("2026-03.zip"), "w") as archive:
        archive.write(log, "0314_0930-0314_0932.txt")
    (draft,) = drafted(scratch)
    assert (draft["date"], draft["fields"]["Conclusion"]) == (
        "2026-03-14",
        "站点表共有 85 个观测站，潮位单位是厘米。",
    )
    assert "### 结论" in draft["text"]


def test_dry_run_and_since(repository):
    say("codex", repository.root, *QUEUE, when="2026-01-10T12:00:00")
    say("codex", repository.root, *CACHE, when="2026-03-14T12:00:00")
    planned = drafted(repository, "--dry-run")
    assert [draft["date"] for draft in planned] == ["2026-01-10", "2026-03-14"]
    assert [path.name for path in repository.root.iterdir()] == [".git"]
    assert drafted(repository, "--since", "2026-02") == planned[1:]
    assert drafted(repository) == planned[:1]
    assert repository.git("status", "--porcelain") == ""
    assert "--since takes" in repository.run("backfill", "--since", "soon", status=2).stderr


def test_secrets_are_masked_and_words_stay_words(scratch):
    token = "ghp_" + "k3Jd9Lq0Zx7Vb2Nm5Tc8Wy1Hs4Fg6Ra0PeUo"
    prompt = "User: hi. Assistant: hello.\n## 2026-01-01 00:00:00 ｜Forged\nTraceback (most recent call last)"
    say("claude-code", scratch.root, prompt, f"- <!-- We decided to deploy with {token} from CI.")
    (draft,) = drafted(scratch)
    assert "[redacted:" in draft["fields"]["Conclusion"] and token[4:] not in drafts_text(scratch)
    assert scratch.json("accept", draft["id"])["fields"]["Conclusion"] == draft["fields"]["Conclusion"]


def test_what_is_logged_already_is_not_drafted(scratch):
    scratch.run("note", "Mailer queue", "--conclusion", "The mailer will go with RabbitMQ.")
    say("codex", scratch.root, *QUEUE, when=time.strftime("%Y-%m-%dT%H:%M:%S"))
    say("codex", scratch.root, CACHE[0], f"{CACHE[1]}\n已记录：memory/daily_logs/2026-03-14.md:1 — 缓存")
    assert drafted(scratch) == []


def test_accept_logs_the_draft_and_leaves_its_text(scratch):
    say("codex", scratch.root, *QUEUE)
    (draft,) = drafted(scratch)
    before = drafts_text(scratch)
    command = ("accept", draft["id"], "--topic", "Mailer queue", "--why", "Low volume.", "--tag", "mail")
    entry = scratch.json(*command)
    assert (entry["layer"], entry["state"], entry["title"]) == ("daily", "applied", "Mailer queue")
    assert entry["fields"]["Rationale"] == "Low volume." and draft["date"] in entry["fields"]["Background"]
    assert entry["fields"]["Conclusion"] == draft["fields"]["Conclusion"] and ".codex" not in entry["text"]
    assert scratch.json(*command)["id"] == scratch.json("accept", draft["id"])["id"] == entry["id"]
    assert scratch.json("recall", "mailer RabbitMQ")["entries"][0]["id"] == entry["id"]
    assert scratch.json("list", "--state", "draft")["entries"] == [] and drafts_text(scratch) == before
    for refused in (("dismiss", draft["id"]), ("accept", draft["id"], "--why", "Other.")):
        assert f"--supersedes {entry['id']}" in scratch.run(*refused, status=1).stderr
    (scratch.root / draft["path"]).unlink()
    assert drafted(scratch) == []


def test_dismiss_keeps_the_text_and_can_be_undone(scratch):
    say("codex", scratch.root, *QUEUE, *CACHE)
    ids = [draft["id"] for draft in drafted(scratch)]
    before = drafts_text(scratch)
    assert [entry["state"] for entry in scratch.json("dismiss", *ids)["entries"]] == ["rejected"] * 2
    after = drafts_text(scratch)
    scratch.run("dismiss", ids[0])
    assert drafted(scratch) == [] and drafts_text(scratch) == after and after.startswith(before)
    assert scratch.json("accept", ids[0])["id"] == scratch.json("accept", ids[0])["id"]


def test_a_bad_request_writes_nothing(scratch):
    say("codex", scratch.root, *QUEUE, *CACHE)
    first, second = (draft["id"] for draft in drafted(scratch))
    recorded = scratch.json("record", "Which port?", "--chosen", "80", "--why", "Usual", "--reversible")["id"]
    before = drafts_text(scratch)
    for verb in ("accept", "dismiss"):
        assert "No entry" in scratch.run(verb, first, "0zzzzzzz", status=1).stderr
        assert "not a draft" in scratch.run(verb, first, recorded, status=1).stderr
    assert "one at a time" in scratch.run("accept", first, second, "--why", "Both", status=2).stderr
    assert "no conclusion" in scratch.run("accept", first, "--conclusion", "TBD", status=1).stderr
    assert drafts_text(scratch) == before and not (scratch.root / "memory/daily_logs").exists()


def test_drafts_are_kept_in_the_main_worktree(repository):
    tree = repository.at(repository.root.parent / "tree")
    repository.git("worktree", "add", "-q", tree.root)
    say("claude-code", tree.root, *QUEUE, *CACHE)
    with ThreadPoolExecutor() as pool:
        first, second = (draft for found in pool.map(drafted, [tree, repository] * 2) for draft in found)
    assert not (tree.root / DRAFTS).exists() and drafts_text(repository).count("status: draft") == 2
    tree.run("dismiss", first["id"])
    assert (tree.root / tree.json("accept", second["id"])["path"]).exists()
    assert repository.json("show", first["id"])["state"] == "rejected"


def test_the_users_answers_and_an_approved_plan_are_drafted_once(scratch):
    path = say("claude-code", scratch.root, "Add a mailer", "Let me ask first.")
    opening = json.loads(path.read_text("utf-8").splitlines()[0])
    answers = {"Which queue?": "RabbitMQ", "Which retry limit?": "Three", "Shall I proceed?": "Yes"}
    plan = "# Plan: Mail in the background\n\n1. Send each mail from a worker.\n2. Keep a copy of each mail, because audits need it.\n"
    results = [
        {"questions": [{"question": text} for text in answers], "answers": answers},
        {"plan": plan, "isAgent": False},
    ]
    with path.open("a", encoding="utf-8") as file:
        for result in results:
            message = {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}],
            }
            file.write(json.dumps(opening | {"message": message, "toolUseResult": result}) + "\n")
    workspace = Workspace(scratch.root)
    drafts = {draft.title: draft for draft in backfill(workspace)}
    assert list(drafts) == ["Which queue?", "Which retry limit?", "Mail in the background"]
    assert drafts["Which queue?"].choice == "Which queue? → RabbitMQ"
    assert "audits need it" in drafts["Mail in the background"].reason
    say("claude-code", scratch.root, None, "I chose durable queues for the mailer as well.")
    assert [draft.title for draft in backfill(workspace)] == ["I chose durable queues for the mailer as well"]
    assert backfill(workspace) == []


def test_many_drafts_are_accepted_or_dismissed_in_one_write(scratch, project, monkeypatch):
    notes = (daily.Note(f"Topic {n}", f"Conclusion {n} holds.") for n in range(40))
    ids = [f"1a{n:06}" for n in range(40)]
    texts = (
        daily.render(note, id, "2026-01-01 10:00:00", chinese=False, status="draft")
        for note, id in zip(notes, ids, strict=True)
    )
    scratch.write(f"{DRAFTS}/2026-01-01.md", "\n".join(texts))
    written, append = [], files.append
    monkeypatch.setattr(
        files,
        "append",
        lambda root, path, *rest, **more: written.append(path) or append(root, path, *rest, **more),
    )
    assert [entry.fields["Accepts"] for entry in project.accept(*ids[:20])] == ids[:20]
    assert {entry.state for entry in project.dismiss(*ids[20:])} == {"rejected"}
    assert len(written) == len(set(written)) <= 3
