"""Entries as people write them by hand, and repositories as teams set them up."""

from whyso.operations.journal.record import record
from whyso.operations.workspace import Workspace

HEADER = "<!-- AI-maintained, append-only -->\n"
DAY = "memory/daily_logs/2026-08-12.md"
TOKEN = "ghp_" + "k3Jd8Xq1Lm9Zt4Vb7Nc2Rw5Yh6Pf0Gs8AeUi"


def entry(mark, topic, **fields):
    """`mark` is a number for a `Q<n>` heading, or a date."""
    heading = f"Q{mark} — {topic} — tradeoff" if isinstance(mark, int) else f"{mark} — {topic}"
    usual = {
        "Question": f"Which {topic}?",
        "Chosen": f"the plain {topic}",
        "Decided-by": "agent",
        "Justification": f"It is the simplest {topic}.",
        "Outcome": "applied",
    }
    given = usual | {name.replace("_", "-"): value for name, value in fields.items()}
    return f"\n## {heading}\n\n" + "".join(f"**{name}:** {value}\n" for name, value in given.items() if value)


def daily_entry(topic, time="10:00:00"):
    return (
        f"\n## 2026-08-12 {time} ｜{topic}\n\n### Conclusion\nThe {topic} holds.\n\n### Next steps\n- none\n"
    )


def decide(place, topic, **facts):
    facts = {
        "chosen": f"the plain {topic}",
        "why": f"It is the simplest {topic}.",
        "reversible": True,
    } | facts
    return record(Workspace(place.root), f"Which {topic}?", **facts).entry


def register_driver(repository):
    patterns = ("DECISIONS.md", "DECISIONS.staged.md", "memory/daily_logs/*.md", ".whyso/staged/*.md")
    repository.write(".git/info/attributes", "".join(f"{pattern} merge=whyso\n" for pattern in patterns))
    repository.git("config", "merge.whyso.driver", "whyso merge --driver %O %A %B %P")


def join_team(repository):
    repository.write(".whyso/config.toml", 'team = true\ndefault_branch = "main"\n')
    repository.write(".whyso/staged/.gitkeep", "")
    repository.commit("Work as a team")


def worktree(repository, branch):
    folder = repository.root.parent / f"tree-{len(list(repository.root.parent.iterdir()))}"
    repository.git("worktree", "add", "-q", "-b", branch, folder)
    return repository.at(folder)
