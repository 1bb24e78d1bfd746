"""`promote`: copy a settled decision into long-term memory or an ADR, citing where it came from."""

import os
from typing import Any, NamedTuple

from whyso.base import files, secrets
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.layout import FACTS, MEMORY, RULES, is_generic_agent
from whyso.base.text import is_chinese, one_line, shorten, slug, tidy
from whyso.base.vocabulary import Layer
from whyso.formats import daily, kinds, long_term, markdown
from whyso.index.catalog import Catalog
from whyso.operations import inputs
from whyso.operations.promotion import candidates
from whyso.operations.promotion.candidates import Statement
from whyso.operations.promotion.new_adr import new_adr
from whyso.operations.screening import screen
from whyso.operations.second_copy import promoted
from whyso.operations.workspace import Workspace

LAYERS = {"l1": Layer.RULES, "l2": Layer.FACTS, "l3": Layer.SOP, "adr": Layer.ADR}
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


class _Wording(NamedTuple):
    text: str  # as the caller words it; empty for the source's own words
    rule: str  # the source's rule that is promoted; empty for its conclusion
    is_one_of_several: bool
    ids: list[str]  # of the sources
    mark: str
    number: int | None = None  # of the note's statement

    def citation(self, most: int) -> str:
        return f"{long_term.citation(self.ids[:most])} {self.mark}".rstrip()


def promote(
    workspace: Workspace, id: str, *, to: str, text: str = "", rule: int | None = None, dry_run: bool = False
) -> Promoted:
    """Promote an entry `to` L1, L2, L3 or adr. `text` words an L1 rule or an L2 fact anew.

    `rule` picks one of a note's rules, from 1, or 0 for its conclusion. Without it, the one that recurs most
    and is not promoted yet is taken.
    """
    layer = LAYERS[inputs.one_of("to", to, LAYERS)]
    text = tidy(text)
    screen({"text": text})
    with files.write_lock(workspace.root):
        with workspace.index.open() as catalog:
            source = _settled(catalog, id)
            if source.layer == Layer.DAILY and layer != Layer.ADR:
                wording = _wording(source, candidates.statements(workspace, source), layer, text, rule)
            else:
                _refuse_repeat(source, _copies(catalog, source), layer)
                wording = _Wording(text, "", False, [source.id], "")
            if layer == Layer.ADR:
                path, written = new_adr(workspace.root, catalog, source)
                changes = [Change(path, "", written)]
            else:
                changes = _long_term(workspace.root, layer, source, wording)
        if dry_run:
            return Promoted(source, changes, None)
        for change in changes:
            _make(workspace.root, change)
        with workspace.index.open([each.name for each in kinds.FORMATS if each.layer == layer]) as catalog:
            chain = catalog.chain(catalog.find(source.id))
    made = [entry for entry in chain if entry.path == changes[0].path]
    # GenericAgent prunes its own memory, which is no loss.
    if made and workspace.layout.git_dir and (layer == Layer.ADR or not is_generic_agent(workspace.root)):
        promoted.keep(workspace, made[-1], source, wording.number, text)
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
    if entry.layer == Layer.BACKFILL:
        raise RefusedError("{id} is an unreviewed draft. Accept it first.", id=entry.id)
    if entry.layer not in (Layer.JOURNAL, Layer.DAILY, Layer.LOG) or not entry.listed:
        raise RefusedError(
            "{id} is in the {layer} layer; only a reviewed decision is promoted.",
            id=entry.id,
            layer=entry.layer,
        )
    if entry.state.is_open:
        raise RefusedError(
            "{id} is {state}. Settle it first, with `whyso review`.", id=entry.id, state=entry.state
        )
    if not entry.state.is_in_force:
        raise RefusedError(
            "{id} is {state}. `whyso show {id}` gives what is in force.", id=entry.id, state=entry.state
        )
    return entry


def _wording(
    source: Entry, statements: list[Statement], layer: Layer, text: str, rule: int | None
) -> _Wording:
    """The statement of a note that is to be promoted."""
    if rule is not None and not 0 <= rule < len(statements):
        raise UsageError(
            "{rule} must be from 0 to {most} for this note.", rule=Parameter("rule"), most=len(statements) - 1
        )
    rules = statements[1:]
    if rule is not None:
        fitting = [statements[rule]]
    elif layer == Layer.RULES:
        fitting = rules or statements
    else:
        fitting = [each for each in rules if each.alike and layer == Layer.SOP] or statements[:1]
    chosen = min(fitting, key=lambda each: (bool(_in_layer(each.copies, layer)), -len(each.alike)))
    _refuse_repeat(source, chosen.copies, layer)
    ids = list(dict.fromkeys(entry.id for entry in [source, *chosen.alike[::-1]]))
    mark = candidates.rule_mark(chosen.number) if text and chosen.number and len(rules) > 1 else ""
    own_words, has_others = chosen.text if chosen.number else "", bool(chosen.number and rules[1:])
    return _Wording(text, own_words, has_others, ids, mark, chosen.number)


def _copies(catalog: Catalog, source: Entry) -> list[Entry]:
    promoted_to = catalog.in_force(source).fields.get("Promoted to", "").split("; ")
    return [entry for entry in catalog.chain(source) if entry.path in promoted_to]


def _in_layer(copies: list[Entry], layer: Layer) -> list[Entry]:
    return [copy for copy in copies if copy.layer == layer and "Stale" not in copy.fields]


def _refuse_repeat(source: Entry, copies: list[Entry], layer: Layer) -> None:
    for copy in _in_layer(copies, layer):
        raise RefusedError(
            "{id} is already promoted, to {place}.", id=source.id, place=f"{copy.path}:{copy.line}"
        )


def _long_term(root: str, layer: Layer, source: Entry, wording: _Wording) -> list[Change]:
    before = files.read(root, RULES)
    index, changes = before or long_term.EMPTY_RULES, []
    if layer == Layer.RULES:
        index = long_term.with_rule(index, _rule(source, wording))
    else:
        write, line = (_fact, "L2") if layer == Layer.FACTS else (_procedure, "L3")
        name, change = write(root, source, wording)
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


def _rule(source: Entry, wording: _Wording) -> str:
    rule = one_line(wording.text or wording.rule or source.fields.get("Original choice") or source.choice)
    if not 0 < len(rule) <= _LONGEST_RULE:
        raise RefusedError(
            "An L1 rule is one sentence of at most {most} characters. Word it with {text}.",
            most=_LONGEST_RULE,
            text=Parameter("text"),
        )
    return f"{shorten(source.title, 60)}: {rule} {wording.citation(3)}"


def _fact(root: str, source: Entry, wording: _Wording) -> tuple[str, Change]:
    text = wording.text or wording.rule
    name = shorten(source.title.translate(str.maketrans("[]|", "   ")), 40)
    before = files.read(root, FACTS)
    fact = text or source.fields.get("Original choice") or source.choice or source.title
    fact = f"{source.fields['Question']} {fact}" if "Question" in source.fields and not text else fact
    section = f"## [{name}]\n{markdown.escape(fact, first_line=True)}\n{wording.citation(20)}\n"
    opening = before or long_term.FACTS_HEADER
    return name, Change(FACTS, before, opening + ("\n" if opening.endswith("\n") else "\n\n") + section)


def _procedure(root: str, source: Entry, wording: _Wording) -> tuple[str, Change]:
    own = slug(source.title, "_").removesuffix("_sop")
    for stem in (own, source.id, *(f"{source.id}_{number}" for number in range(2, 100))):
        name, path = f"{stem}_sop", f"{MEMORY}/{stem}_sop.md"
        if not os.path.lexists(os.path.join(root, path)) and kinds.format_of(path) is kinds.SOP:
            break
    chinese = is_chinese(source.title + source.choice)
    texts = [each for each in dict.fromkeys((source.choice, wording.text or wording.rule)) if each]
    parts = [
        f"# {markdown.heading_text(source.title)}",
        *(markdown.escape(t, first_line=True) for t in texts),
    ]
    # The note's other rules are promoted on their own.
    for field in ("Key decisions", "Rationale", *(() if wording.is_one_of_several else ("Future rules",))):
        if value := source.reason if field == "Rationale" else source.fields.get(field):
            heading = daily.SECTIONS[field] if chinese else field
            parts.append(f"## {heading}\n{markdown.escape(value, first_line=True)}")
    return name, Change(path, "", "\n\n".join([*parts, wording.citation(20)]) + "\n")
