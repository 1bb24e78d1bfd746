"""`handoff`: what a branch, a session or a period added, as Markdown for a reply or a pull request."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from whyso.base import git, git_state, messages, secrets
from whyso.base.entries import AMENDS, ANNOTATES, SUPERSEDES, Entry
from whyso.base.errors import Parameter, RefusedError, UnreadableError, UsageError
from whyso.base.layout import STAGED_JOURNAL
from whyso.base.messages import tr, tr_count
from whyso.base.vocabulary import OPEN_STATES, OWN_LAYERS, REVIEWED_LAYERS, Layer, State
from whyso.formats import kinds
from whyso.index.annotating import persons_rulings
from whyso.index.catalog import Catalog, Filter
from whyso.operations import handoff_text, inputs, repositories, staging
from whyso.operations.append_only.baseline import Baseline, merge_bases, text_at
from whyso.operations.history import links
from whyso.operations.journal import follow_through
from whyso.operations.journal.append import RELAYED
from whyso.operations.lookup import browse
from whyso.operations.review.neighbours import neighbours, other_sides
from whyso.operations.stale import renames
from whyso.operations.workspace import Workspace

_SESSION_SECONDS = 24 * 3600
_MOST_FILES = 2_000
_MOST_GOVERNING = 30  # in the Markdown
_GROUPS = "escalations conflicts assumptions relayed annotations decided governing to_carry_out".split()


class Handoff(NamedTuple):
    scope: str  # what "added" was measured from
    escalations: Sequence[Entry]
    conflicts: Sequence[Entry]
    assumptions: Sequence[Entry]
    relayed: Sequence[Entry]  # a person's rulings, on an agent's word
    others: int  # the added entries that are in none of those four
    decided: Sequence[Entry] = ()  # the new decisions in force, large impact first
    governing: Sequence[Entry] = ()  # earlier ones on the changed files, which are in their `Files`
    to_carry_out: Sequence[Entry] = ()  # rulings that the code may not follow yet
    needs_merge: bool = False  # a worktree's entries are still staged
    link_base: str = ""
    sides: Mapping[str, Sequence[Entry]] = {}  # what each escalation or rival stands against, by its id
    language: str = "en"
    annotations: Sequence[
        Entry
    ] = ()  # relayed ones that forbid a name or change a state, under their entries' titles

    @property
    def markdown(self) -> str:
        with messages.spoken(lambda: self.language):
            return "\n\n".join([f"## {tr('Decisions')}", *self._open(), *self._settled()])

    def _open(self) -> list[str]:
        def in_full(entry: Entry) -> str:
            return handoff_text.in_full(entry, self.sides.get(entry.id, ()), self.link_base)

        def annotation(entry: Entry) -> str:
            return handoff_text.in_a_line(entry, self.link_base, "Forbidden", "Supersedes", "Amends")

        waiting = [
            *_section(tr("Escalations: these need your answer"), self.escalations, in_full),
            *_section(tr("Rival decisions: keep one"), self.conflicts, in_full),
            *_section(tr("Assumptions: confirm or revise"), self.assumptions, in_full),
            *_section(tr("Rulings relayed by an agent: check that they are yours"), self.relayed, in_full),
            *_section(
                tr("Annotations relayed by an agent: check that they are yours"), self.annotations, annotation
            ),
        ]
        count, scope = self.others, handoff_text.as_text(self.scope)
        if waiting and not count:
            return waiting
        if waiting:
            added = tr_count(
                "{count} other entry was added {scope}.",
                "{count} other entries were added {scope}.",
                count,
                scope=scope,
            )
        else:
            waiting = [tr("No open assumptions or escalations.")]
            added = tr_count(
                "{count} entry was added {scope}.", "{count} entries were added {scope}.", count, scope=scope
            )
        return [*waiting, added]

    def _settled(self) -> Iterator[str]:
        def line(*names: str) -> Callable[[Entry], str]:
            return lambda entry: handoff_text.in_a_line(entry, self.link_base, *names)

        yield from _section(tr("Rulings to carry out"), self.to_carry_out, line("Overrules", "Ref"))
        decided = [entry for entry in self.decided if entry not in self.relayed]
        yield from _section(tr("New decisions"), decided, line("Impact", "Evidence"))
        yield from _section(
            tr("In force on the changed files"), self.governing[:_MOST_GOVERNING], line("Files")
        )
        if more := len(self.governing[_MOST_GOVERNING:]):
            yield tr("`whyso handoff --json` lists {count} more.", count=more)
        if self.needs_merge:
            yield tr(
                "Entries are still staged in {path}. Run `whyso merge` and commit, or the check will fail.",
                path=STAGED_JOURNAL,
            )

    def to_json(self) -> dict[str, Any]:
        groups = {name: [entry.to_json() for entry in getattr(self, name)] for name in _GROUPS}
        rest = {"others": self.others, "needs_merge": self.needs_merge, "markdown": self.markdown}
        return {"scope": self.scope, **groups, **rest}


def handoff(workspace: Workspace, base: str = "", *, since: str | date = "", link_base: str = "") -> Handoff:
    """By default: what a feature branch added; else what is not pushed; else the last day's entries.

    `link_base` is the address of the project's files, for links that are read somewhere else.
    """
    if base and since:
        raise UsageError(
            "Give {base} or {since}, not both.", base=Parameter("base"), since=Parameter("since")
        )
    if not workspace.layout.git_dir and repositories.others(workspace):
        with workspace.index.open() as catalog:
            if not catalog.files():
                raise RefusedError(
                    "This folder holds several repositories. Run `whyso handoff` in one of them."
                )
    scope, added, changed = (
        _period(workspace, inputs.day("since", since)) if since else _branch(workspace, base)
    )
    changed = list(dict.fromkeys(changed))[:_MOST_FILES]
    names = renames.earlier_names(workspace, changed) if changed else {}
    with workspace.index.open() as catalog:
        for path, problem in catalog.problems().items():
            if kinds.format_of(path) in (kinds.JOURNAL, kinds.STAGED):
                raise UnreadableError("{why} Until then, a handoff could miss what is open.", why=problem)
        annotations = [_titled(catalog, e) for e in added if e.layer == Layer.ANNOTATION and _is_relayed(e)]
        added = [entry for entry in added if entry.layer != Layer.ANNOTATION]
        sides = {e.id: other_sides(neighbours(catalog, e)) for e in added if e.state.stops_work}
        governing = _governing(workspace, catalog, names, {entry.id for entry in added})
        to_carry_out, needs_merge = follow_through.pending(catalog), STAGED_JOURNAL in catalog.files()
    escalated, rivals, assumed = ([e for e in added if e.state == state] for state in OPEN_STATES)
    settled = [entry for entry in added if not entry.state.is_open]
    relayed = list(filter(_is_relayed, settled))
    decided = [e for e in settled if e.state in (State.APPLIED, State.AMENDED) and e.layer != Layer.DAILY]
    decided, governing = _shareable(workspace, decided), _shareable(workspace, governing)
    decided.sort(key=lambda entry: entry.fields.get("Impact") != "large")
    return Handoff(
        scope,
        escalations=escalated,
        conflicts=rivals,
        assumptions=assumed,
        relayed=relayed,
        others=len(settled) - len(relayed),
        decided=decided,
        governing=governing,
        to_carry_out=to_carry_out,
        needs_merge=needs_merge,
        link_base=link_base,
        sides=sides,
        language=messages.language.get()(),
        annotations=annotations,
    )


def _shareable(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """A handoff goes into a pull request, so private notes beside the journal stay out of it."""
    paths = {entry.path for entry in entries if entry.layer != Layer.JOURNAL}
    private = git.ignored(workspace.root, paths) if paths and workspace.layout.git_dir else set()
    return [entry for entry in entries if entry.path not in private]


def _is_relayed(entry: Entry) -> bool:
    return entry.fields.get("Decided-by", "").startswith(RELAYED)


def _titled(catalog: Catalog, annotation: Entry) -> Entry:
    """An annotation with titles in place of the ids that it holds."""

    def titles(kind: str) -> str:
        names = (link.name for link in annotation.links if link.kind == kind)
        return "; ".join(entry.title for name in names for entry in catalog.named(name))

    said = {"Forbidden": annotation.fields.get("Forbid", "")}
    said |= {"Supersedes": titles(SUPERSEDES), "Amends": titles(AMENDS)}
    fields = {name: value for name, value in (annotation.fields | said).items() if value}
    return annotation._replace(title=titles(ANNOTATES) or annotation.title, fields=fields)


def _section(title: str, entries: Sequence[Entry], item: Callable[[Entry], str]) -> list[str]:
    return [f"### {title}", "\n".join(map(item, entries))] if entries else []


def _period(workspace: Workspace, day: str) -> tuple[str, list[Entry], list[str]]:
    """The scope in words, the entries that were added, and the files that were changed."""
    added = browse.list_entries(workspace, layers=REVIEWED_LAYERS, since=day, n=0)[::-1]
    with workspace.index.open() as catalog:
        added += [annotation for annotation in persons_rulings(catalog) if annotation.date >= day]
    changed = []
    if workspace.layout.git_dir and git.commit_of(workspace.root, "HEAD"):
        committed = git.paths(workspace.root, "log", f"--since={day} 00:00", "--name-only", "--format=")
        changed = committed + _files_since(workspace.root, "HEAD")[0]
    return tr("since {start}", start=day), added, changed


def _branch(workspace: Workspace, base: str) -> tuple[str, list[Entry], list[str]]:
    ref, is_branch = (base, True) if base else _usual_base(workspace)
    commits = merge_bases(workspace, ref) if ref else []
    changed, unchanged = _files_since(workspace.root, commits[0]) if commits else ([], set())
    with workspace.index.open() as catalog:
        added = _added(workspace.root, catalog, commits, unchanged) if commits else []
        if not (is_branch or any(entry.layer != Layer.ANNOTATION for entry in added)):
            return tr("in the last 24 hours"), _recent(catalog, has_history=bool(ref)), changed
    scope = tr("since {start}", start=ref) if is_branch or ref != "HEAD" else tr("since the last commit")
    return scope, added, changed


def _usual_base(workspace: Workspace) -> tuple[str, bool]:
    """The ref to compare with, and whether this is a feature branch."""
    root = workspace.root
    if not workspace.layout.git_dir or not git.commit_of(root, "HEAD"):
        return "", False
    branch, defaults = git_state.branch(workspace.layout.git_dir), staging.default_branches(workspace)
    if branch not in defaults:
        refs = [f"refs/{place}/{name}" for name in defaults for place in ("heads", "remotes/origin")]
        names = git.ask(root, "for-each-ref", "--format=%(refname:lstrip=2)", *refs).split()
        if names[1:]:  # the local default branch may be behind the remote's, or ahead of it
            names.sort(key=lambda name: int(git.ask(root, "rev-list", "--count", f"{name}..HEAD", "--")))
        if names:
            return names[0], True
    upstream = branch and git.ask(root, "for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch}")
    return upstream if upstream and git.commit_of(root, upstream) else "HEAD", False


def _files_since(root: str, commit: str) -> tuple[list[str], set[str]]:
    """The changed files, a renamed one under both its names, and the unchanged."""
    listed = git.paths(root, "ls-files", "-t", "--cached", "--others", "--exclude-standard")
    changed = git.paths(root, "diff", "--name-only", "--no-renames", commit, "--")
    changed += [line[2:] for line in listed if line[0] == "?"]
    return changed, {line[2:] for line in listed}.difference(changed)


def _added(root: str, catalog: Catalog, commits: Sequence[str], unchanged: set[str]) -> list[Entry]:
    formats = {path: name for path, name in catalog.files().items() if path not in unchanged}
    baselines = [Baseline(root, commit, formats, unchanged=unchanged) for commit in commits]
    places = baselines[0].new_places()
    found = [entry for path in places for entry in catalog.in_file(path, places[path], Filter(OWN_LAYERS))]
    found = [e for e in found + persons_rulings(catalog) if all(each.is_new(e) for each in baselines)]
    # ADRs and other tools' logs may be edited anywhere, so they are compared by title.
    edited = {path for path, name in formats.items() if kinds.named(name).layer in (Layer.ADR, Layer.LOG)}
    for path in edited - git.ignored(root, edited) if edited else ():
        before = kinds.named(formats[path]).parse(secrets.safe(text_at(root, commits[0], path)), path, 1)
        known = {name for entry in before for name in (entry.id, entry.title)}
        found += [e for e in catalog.in_file(path, 1, Filter()) if known.isdisjoint((e.id, e.title))]
    return sorted(found, key=lambda entry: (entry.date, entry.time, entry.path))


def _recent(catalog: Catalog, *, has_history: bool) -> list[Entry]:
    """Where nothing tells an undated entry's age, one that is still open is better shown than missed."""
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() - _SESSION_SECONDS))
    recent = catalog.newest(Filter(OWN_LAYERS, since=since[:10]))[::-1] + persons_rulings(catalog)
    undated = [] if has_history else catalog.undated(Filter(OWN_LAYERS, [State.ASSUMED, State.ESCALATED]))
    return undated + [entry for entry in recent if f"{entry.date}T{entry.time or '24'}" >= since]


def _governing(
    workspace: Workspace, catalog: Catalog, changed: Mapping[str, list[str]], new: set[str]
) -> list[Entry]:
    """A person's rulings first. Each `changed` file comes with its earlier names."""
    linker, records = links.Linker(workspace, catalog), catalog.files()
    found: dict[str, tuple[Entry, list[str]]] = {}
    for path, names in changed.items():
        earlier = [name for name in names if name not in changed]
        named = [] if path in records else [*linker.by_name(path, earlier), *linker.by_scope(path, earlier)]
        for entry in links.in_force(catalog, named):
            if entry.id not in new and entry.state.is_in_force:
                found.setdefault(entry.id, (entry, []))[1].append(path)
    entries = [
        e._replace(fields=e.fields | {"Files": secrets.safe(", ".join(files))}) for e, files in found.values()
    ]
    return sorted(entries, key=lambda entry: not entry.is_binding)
