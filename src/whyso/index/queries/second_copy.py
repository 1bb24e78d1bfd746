"""What the search for lost entries asks of the catalog."""

from collections.abc import Collection

from whyso.base.entries import RESTATES, SUPERSEDES
from whyso.base.vocabulary import State
from whyso.index.catalog import Catalog, quoted


def absent(catalog: Catalog, ids: Collection[str]) -> set[str]:
    """Those that no entry has."""
    query = f"SELECT id FROM entries WHERE id IN ({_listed(ids)})"
    return set(ids).difference(identity for (identity,) in catalog.database.execute(query)) if ids else set()


def cut_short(catalog: Catalog) -> set[str]:
    """The entries that have lost their end, and with it their effect."""
    query = f"SELECT id FROM entries WHERE state = '{State.INCOMPLETE}'"
    return {identity for (identity,) in catalog.database.execute(query)}


def restating(catalog: Catalog, source: str, layer: str) -> set[str]:
    """The texts in that layer that were promoted from `source`."""
    query = f"""SELECT id FROM links JOIN entries USING (row)
                WHERE name = ? AND kind = '{RESTATES}' AND +layer = ?"""
    return {identity for (identity,) in catalog.database.execute(query, (source, layer))}


def superseded(catalog: Catalog, ids: Collection[str]) -> set[str]:
    """Those that a person's entry says it replaces."""
    rows = f"SELECT row FROM links WHERE kind = '{SUPERSEDES}' AND name IN ({_listed(ids)})"
    rulings = [entry for entry in catalog.select(f"row IN ({rows})") if entry.by_person]
    return {link.name for entry in rulings for link in entry.links if link.kind == SUPERSEDES}


def cited(catalog: Catalog, ids: Collection[str]) -> set[str]:
    query = f"SELECT name FROM links WHERE name IN ({_listed(ids)})"
    return {name for (name,) in catalog.database.execute(query)}


def _listed(ids: Collection[str]) -> str:
    return quoted(filter(str.isalnum, ids))
