"""`promote`: copy a settled decision into long-term memory or an ADR, citing where it came from."""

import os
from typing import Any, NamedTuple

from whyso.base import files, secrets
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError
from whyso.base.layout import FACTS, MEMORY, RULES, is_generic_agent
from whyso.base.text import is_chinese, one_line, shorten, slug, tidy
from whyso.base.vocabulary import Layer
from whyso.formats import daily, kinds, long_term, markdown
from whyso.index.catalog import Catalog
from whyso.operations import inputs
from whyso.operations.promotion import candidates
from whyso.operations.promotion.new_adr import new_adr
from whyso.operations.workspace import Workspace

_LAYERS = {"l1": Layer.RULES, "l2": Layer.FACTS, "l3": Layer.SOP, "adr": Layer.ADR}
_LONGEST_RULE = 200


class Change(NamedTuple):
    path: str
    before: str
    after: str

    @property
    def added(self) -> str:
        """The lines that are new or extended. The old ones may hold credentials, and are never shown."""
        known = set(self.before.split("\n")) - {""}
        return secrets.safe("\n".join(line for line in self.after.split("\n") if line not in known).strip())


class Promoted(NamedTuple):
    source: Entry
    changes: list[Change]
    entry: Entry | None  # the new long-term text; None in a dry run

    def to_json(self) -> dict[str, Any]:
        changes = [{"path": change.path, "added": change.added} for change in self.changes]
        return {**(self.entry.to_json() if self.entry else {}), "source": self.source.id, "changes": changes}


def promote(workspace: Workspace, id: str, *, to: str, text: str = "", dry_run: bool = False) -> Promoted:
    """Promote an entry `to` L1, L2, L3 or adr. `text` words an L1 rule or an L2 fact anew."""
    layer = _LAYERS[inputs.one_of("to", to, _LAYERS)]
    text = tidy(text)
    inputs.screen({"text": text})
    with files.write_lock(workspace.root):
        with workspace.index.open() as catalog:
            source = _settled(catalog, id)
            backing = candidates.backing(workspace, source) if source.layer == Layer.DAILY else []
            recurring = max(backing, key=lambda each: (each.to == "L1", len(each.sources)), default=None)
            alike = recurring.sources if recurring and len(recurring.sources) > 1 else []
            _refuse_repeat(catalog, [source, *alike], layer)
            if layer == Layer.ADR:
                path, written = new_adr(workspace.root, catalog, source)
                changes = [Change(path, "", written)]
            else:
                statement = recurring.statement if recurring and alike else ""
                ids = list(dict.fromkeys(entry.id for entry in [source, *alike[::-1]]))
                changes = _long_term(workspace.root, layer, source, text, statement, ids)
        if dry_run:
            return Promoted(source, changes, None)
        for change in changes:
            _make(workspace.root, change)
        with workspace.index.open() as catalog:
            chain = catalog.chain(catalog.find(source.id))
    made = [entry for entry in chain if entry.path == changes[0].path]
    return Promoted(source, changes, made[-1] if made else None)


def _make(root: str, change: Change) -> None:
    def changed(now: str) -> str:
        # GenericAgent rewrites these files without any lock.
        if now != change.before:
            raise RefusedError("{path} has just changed. Run the command again.", path=change.path)
        return change.after

    files.rewrite(root, change.path, changed)


def _settled(catalog: Catalog, name: str) -> Entry:
    entry = catalog.find(name)
    if entry.layer not in (Layer.JOURNAL, Layer.DAILY, Layer.LOG) or not entry.listed:
        remedy = " Accept the draft first." if entry.layer == Layer.BACKFILL else ""
        raise RefusedError(
            f"{entry.id} is in the {entry.layer} layer; only a reviewed decision is promoted.{remedy}"
        )
    if entry.state.is_open or not entry.state.is_in_force:
        head = catalog.in_force(entry)
        remedy = f"In force is {head.id}." if head.id != entry.id else "Settle it first, with `whyso review`."
        raise RefusedError(f"{entry.id} is {entry.state}, so it cannot be promoted. {remedy}")
    return entry


def _refuse_repeat(catalog: Catalog, sources: list[Entry], layer: Layer) -> None:
    for source in sources:
        promoted_to = catalog.in_force(source).fields.get("Promoted to", "").split("; ")
        for made in catalog.chain(source):
            if made.layer == layer and made.path in promoted_to and "Stale" not in made.fields:
                place = f"{made.path}:{made.line}"
                raise RefusedError("{id} is already promoted, to {place}.", id=source.id, place=place)


def _long_term(
    root: str, layer: Layer, source: Entry, text: str, recurring: str, ids: list[str]
) -> list[Change]:
    before = files.read(root, RULES)
    index, changes = before or long_term.EMPTY_RULES, []
    if layer == Layer.RULES:
        index = long_term.with_rule(index, _rule(source, text or recurring, ids))
    else:
        write, line = (_fact, "L2") if layer == Layer.FACTS else (_procedure, "L3")
        name, change = write(root, source, text if layer == Layer.FACTS else text or recurring, ids)
        index, changes = long_term.with_pointer(index, line, name), [change]
    # GenericAgent installs its own rules only while the file is missing.
    if not before and is_generic_agent(root):
        if not changes:
            raise RefusedError("{path} is missing. Start GenericAgent once, to write its own.", path=RULES)
        return changes
    lines_before, lines = (each.rstrip("\n").count("\n") + 1 for each in (before, index))
    if lines > max(lines_before, most := long_term.MOST_RULE_LINES):
        raise RefusedError("{path} would pass {most} lines. Merge or drop one first.", path=RULES, most=most)
    return changes if index == before else [*changes, Change(RULES, before, index)]


def _rule(source: Entry, text: str, ids: list[str]) -> str:
    rules = daily.bullets_in(source.fields.get("Future rules", ""))
    rule = one_line(text or (rules[0] if rules else source.fields.get("Original choice") or source.choice))
    if not 0 < len(rule) <= _LONGEST_RULE:
        message = "An L1 rule is one sentence of at most {most} characters. Word it with {text}."
        raise RefusedError(message, most=_LONGEST_RULE, text=Parameter("text"))
    return f"{shorten(source.title, 60)}: {rule} {long_term.citation(ids[:3])}"


def _fact(root: str, source: Entry, text: str, ids: list[str]) -> tuple[str, Change]:
    name = shorten(source.title.translate(str.maketrans("[]|", "   ")), 40)
    before = files.read(root, FACTS)
    fact = text or source.fields.get("Original choice") or source.choice or source.title
    fact = f"{source.fields['Question']} {fact}" if "Question" in source.fields and not text else fact
    section = f"## [{name}]\n{markdown.escape(fact, first_line=True)}\n{long_term.citation(ids[:20])}\n"
    opening = before or long_term.FACTS_HEADER
    return name, Change(FACTS, before, opening + ("\n" if opening.endswith("\n") else "\n\n") + section)


def _procedure(root: str, source: Entry, summary: str, ids: list[str]) -> tuple[str, Change]:
    name = f"{slug(source.title, '_').removesuffix('_sop')}_sop"
    path = f"{MEMORY}/{name}.md"
    if os.path.lexists(os.path.join(root, path)) or kinds.format_of(path) is not kinds.SOP:
        name = f"{source.id}_sop"
        path = f"{MEMORY}/{name}.md"
    chinese = is_chinese(source.title + source.choice)
    texts = [each for each in dict.fromkeys((source.choice, summary)) if each]
    parts = [
        f"# {markdown.heading_text(source.title)}",
        *(markdown.escape(t, first_line=True) for t in texts),
    ]
    for field in ("Key decisions", "Rationale", "Future rules"):
        if value := source.reason if field == "Rationale" else source.fields.get(field):
            heading = daily.SECTIONS[field] if chinese else field
            parts.append(f"## {heading}\n{markdown.escape(value, first_line=True)}")
    return name, Change(path, "", "\n\n".join([*parts, long_term.citation(ids[:20])]) + "\n")
