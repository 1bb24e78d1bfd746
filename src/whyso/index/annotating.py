"""What annotations add to the entries that they name, on top of the states that `chains` computes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from whyso.base.entries import AMENDS, ANNOTATES, SUPERSEDES, Entry
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal
from whyso.index import chains
from whyso.index.catalog import Catalog, listed
from whyso.index.chains import Edge, Standing

# The fields of an annotation that add to the entry, with what parts their values there.
_SEPARATORS = {"Ruled out": "\n", "Ref": ", ", "Forbidden": "\n", "Cues": "\n", "Pinned": ""}
_SUGGESTIONS = {"May change": "; ", "May be changed by": "; "}
_RULING_FIELDS = ("Forbid", "Supersedes", "Amends")

_Additions = dict[int, dict[str, list[str]]]


def standings(entries: Mapping[int, Entry], edges: Iterable[Edge]) -> dict[int, Standing]:
    """`chains.standings` for entries among which are annotations."""
    edges = list(edges)
    plain, links = without_annotations(entries, edges)
    computed = chains.standings(plain, links, _ruled(entries, edges))
    if len(plain) == len(entries):
        return computed
    targets = _targets(entries, edges)
    additions = _additions(entries, targets, computed)
    settled = {(row, earlier) for row, _, earlier in links}
    for row, kind, earlier in edges:
        if row in targets and kind != ANNOTATES and (targets[row], earlier) not in settled:
            additions[targets[row]]["May change"].append(entries[earlier].id)
            additions[earlier]["May be changed by"].append(entries[targets[row]].id)
    for row, annotation in _ratified(entries, edges).items():
        computed[row].remarks.setdefault("Ratified by", annotation)
    for row, fields in additions.items():
        for name, values in fields.items() if row in plain else ():
            own = "" if name == "Cues" else entries[row].fields.get(name, "")
            if merged := [*dict.fromkeys([*filter(None, own.split("\n")), *values])]:
                computed[row].remarks[name] = (_SEPARATORS | _SUGGESTIONS)[name].join(merged)
    return computed | {row: Standing(entries[row].state, row, {}) for row in entries.keys() - plain}


def without_annotations(
    entries: Mapping[int, Entry], edges: list[Edge]
) -> tuple[dict[int, Entry], list[Edge]]:
    """The other entries and their links. A person's annotated link counts as the entry's own."""
    plain = {row: entry for row, entry in entries.items() if entry.layer != Layer.ANNOTATION}
    for row, annotation in _ratified(entries, edges).items():
        plain[row] = plain[row]._replace(fields=plain[row].fields | {"Ratified by": annotation})
    links = (*edges, *_ruled(entries, edges))
    return plain, [edge for edge in links if edge[0] in plain and edge[2] in plain]


def _ruled(entries: Mapping[int, Entry], edges: list[Edge]) -> list[Edge]:
    targets = _targets(entries, edges)
    return [
        (targets[row], kind, earlier)
        for row, kind, earlier in edges
        if row in targets and kind in (SUPERSEDES, AMENDS) and entries[row].by_person
    ]


def _ratified(entries: Mapping[int, Entry], edges: list[Edge]) -> dict[int, str]:
    """A person's forbidden name makes its entry binding. Otherwise an agent could lift the ban with it."""
    return {
        target: entries[row].id
        for row, target in _targets(entries, edges).items()
        if entries[row].by_person and "Forbid" in entries[row].fields
        if entries[target].layer != Layer.ANNOTATION
    }


def _targets(entries: Mapping[int, Entry], edges: list[Edge]) -> dict[int, int]:
    return {row: target for row, kind, target in edges if kind == ANNOTATES and entries[row].state.has_effect}


def _additions(
    entries: Mapping[int, Entry], targets: dict[int, int], computed: dict[int, Standing]
) -> _Additions:
    additions: _Additions = defaultdict(lambda: defaultdict(list))
    pinned_by_person = set()
    for row, annotation in entries.items():  # oldest first, so the last pin holds
        if targets.get(row) not in computed:
            continue
        target, fields = targets[row], annotation.fields
        state, head, _ = computed[target]
        said = {name: journal.items_of(fields.get(name, "")) for name in ("Ref", "Cues")}
        said["Ruled out"] = fields.get("Ruled out", "").splitlines()
        said["Forbidden"] = journal.items_of(fields.get("Forbid", "")) if annotation.by_person else []
        for holder in {target, head} if state == State.CONFIRMED else {target}:
            for name, values in said.items():
                additions[holder][name] += values
        # A key decision stays one when it is decided again.
        if "Pin" in fields and (annotation.by_person or head not in pinned_by_person):
            additions[head]["Pinned"] = ["yes"] if fields["Pin"].lower() == "yes" else []
            if annotation.by_person:
                pinned_by_person.add(head)
    return additions


def persons_rulings(catalog: Catalog) -> list[Entry]:
    """People's annotations that forbid a name or change a state, oldest first."""
    fields = " OR ".join(f"instr(field_names, '|{name}|')" for name in _RULING_FIELDS)
    found = catalog.select(f"layer = 'annotation' AND NOT is_copy AND ({fields})")
    return [annotation for annotation in found if annotation.by_person]


def own_cues(entry: Entry) -> str:
    """One to a line."""
    return "\n".join(journal.items_of(entry.fields["Cues"])) if "Cues" in entry.fields else ""


def store_cues(catalog: Catalog, entries: Mapping[int, Entry], computed: dict[int, Standing]) -> None:
    """Move cues from the remarks, which are shown, to the column that is searched."""
    stored = dict(catalog.database.execute(f"SELECT row, cues FROM bodies WHERE row IN ({listed(computed)})"))
    for row, (_, _, remarks) in computed.items():
        # What an annotation rules out is in no text, so words would never find it.
        written = entries[row].fields.get("Ruled out", "").splitlines()
        options = [option for option in remarks.get("Ruled out", "").splitlines() if option not in written]
        given = "\n".join(filter(None, (own_cues(entries[row]), remarks.pop("Cues", ""))))
        cues = "\n".join([given, *options])  # with no cues given, the first line is empty
        if cues != stored[row]:
            catalog.database.execute("UPDATE bodies SET cues = ? WHERE row = ?", (cues, row))
            catalog.database.execute("INSERT INTO removed (row) VALUES (?)", (row,))  # to be indexed again
