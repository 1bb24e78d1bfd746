"""`handoff`: what this branch or session added that a person should look at, as Markdown to paste."""

import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from whyso.base import git, git_state
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.text import shorten
from whyso.base.vocabulary import OPEN_STATES, OWN_LAYERS, State
from whyso.formats import kinds
from whyso.formats.journal import DETAIL_FIELDS
from whyso.index.catalog import Catalog, Filter
from whyso.operations import staging
from whyso.operations.append_only.baseline import Baseline, merge_bases
from whyso.operations.journal.append import RELAYED
from whyso.operations.workspace import Workspace

_SESSION_SECONDS = 24 * 3600
# What Markdown, HTML or GitHub would act on anywhere in a line. An underscore inside a word is harmless.
_ACTIVE = r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])"


class Handoff(NamedTuple):
    scope: str  # what "added" was measured from
    escalations: Sequence[Entry]
    conflicts: Sequence[Entry]
    assumptions: Sequence[Entry]
    relayed: Sequence[Entry]  # a person's rulings, on an agent's word
    others: int

    @property
    def markdown(self) -> str:
        groups = {
            "Escalations: these need your answer": self.escalations,
            "Rival decisions: keep one": self.conflicts,
            "Assumptions: confirm or revise": self.assumptions,
            "Rulings relayed by an agent: check that they are yours": self.relayed,
        }
        parts = [
            f"### {title}\n\n" + "\n".join(map(_item, group)) for title, group in groups.items() if group
        ]
        count = (
            f"{self.others} {'other ' if parts else ''}{'entry was' if self.others == 1 else 'entries were'}"
        )
        closing = f"{count} added {_as_text(self.scope)}."
        return "\n\n".join(["## Decisions", *(parts or ["No open assumptions or escalations."]), closing])

    def to_json(self) -> dict[str, Any]:
        groups = {name: [entry.to_json() for entry in getattr(self, name)] for name in self._fields[1:5]}
        return {"scope": self.scope, **groups, "others": self.others, "markdown": self.markdown}


def handoff(workspace: Workspace, base: str = "") -> Handoff:
    """With no `base`: what a feature branch added; else what is not pushed; else the last day's entries."""
    root = workspace.root
    ref, scope, is_branch = (base, f"since {base}", True) if base else _usual_base(workspace)
    commits = merge_bases(workspace, ref) if ref else []
    with workspace.index.open() as catalog:
        for path, problem in catalog.problems().items():
            if kinds.format_of(path) in (kinds.JOURNAL, kinds.STAGED):
                raise UnreadableError("{why} Until then, a handoff could miss what is open.", why=problem)
        added = _added(catalog, [Baseline(root, each, catalog.files()) for each in commits]) if ref else []
        if not added and not is_branch:
            added, scope = _recent(catalog, has_history=bool(ref)), "in the last 24 hours"
    escalated, rivals, assumed = ([e for e in added if e.state == state] for state in OPEN_STATES)
    relayed = [e for e in added if e.fields.get("Decided-by", "").startswith(RELAYED) and e not in rivals]
    listed = {entry.id for entry in (*escalated, *rivals, *assumed, *relayed)}
    return Handoff(scope, escalated, rivals, assumed, relayed, len(added) - len(listed))


def _usual_base(workspace: Workspace) -> tuple[str, str, bool]:
    """The ref to compare with, how to say so, and whether this is a feature branch."""
    root = workspace.root
    if not workspace.layout.git_dir or not git.commit_of(root, "HEAD"):
        return "", "", False
    branch, defaults = git_state.branch(workspace.layout.git_dir), staging.default_branches(workspace)
    if branch not in defaults:
        names = [name for each in defaults for name in (each, f"origin/{each}") if git.commit_of(root, name)]
        if names:
            # The local default branch may be behind the remote's, or ahead of it.
            nearest = min(
                names, key=lambda name: int(git.ask(root, "rev-list", "--count", f"{name}..HEAD", "--"))
            )
            return nearest, f"since {nearest}", True
    upstream = branch and git.ask(root, "for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch}")
    if upstream and git.commit_of(root, upstream):
        return upstream, f"since {upstream}", False
    return "HEAD", "since the last commit", False


def _added(catalog: Catalog, baselines: Sequence[Baseline]) -> list[Entry]:
    found = [
        entry
        for path, line in baselines[0].new_places().items()
        for entry in catalog.in_file(path, line, Filter(OWN_LAYERS))
        if all(baseline.is_new(entry) for baseline in baselines)
    ]
    return sorted(found, key=lambda entry: (entry.date, entry.time))


def _recent(catalog: Catalog, *, has_history: bool) -> list[Entry]:
    """Where nothing tells an undated entry's age, one that is still open is better shown than missed."""
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() - _SESSION_SECONDS))
    recent = catalog.newest(Filter(OWN_LAYERS, since=since[:10]))
    undated = [] if has_history else catalog.undated(Filter(OWN_LAYERS, [State.ASSUMED, State.ESCALATED]))
    return undated + [entry for entry in reversed(recent) if f"{entry.date}T{entry.time or '24'}" >= since]


def _item(entry: Entry) -> str:
    fields = entry.fields
    is_asked = entry.state == State.ESCALATED
    details = {
        "Proposed" if is_asked else "Chosen": fields.get("Proposed", "") if is_asked else entry.choice,
        "Options": fields.get("Options considered", "") if is_asked else "",
        "Why": entry.reason,
        **{name: fields.get(name, "") for name in (*DETAIL_FIELDS, "Conflicts with")},
    }
    link = f"[{_as_text(entry.id)}]({quote(entry.path)}#L{entry.line})"
    lines = [f"- **{_as_text(fields.get('Question') or entry.title)}** ({link})"]
    lines += [f"  - {name}: {_as_text(value)}" for name, value in details.items() if value]
    return "\n".join(lines)


def _as_text(text: str) -> str:
    """One line that renders as it reads, and mentions nobody. A plain address stays a link."""
    pieces = re.split(r"(?<![^\s(])(https?://[\w./:%?=&#~+@-]*[\w/])", shorten(text, 1_000), flags=re.ASCII)
    pieces[0::2] = [re.sub(_ACTIVE, r"\\\g<0>", piece).replace("@", "@\u2060") for piece in pieces[0::2]]
    pieces[1::2] = [f"<{address}>" for address in pieces[1::2]]
    return "".join(pieces)
