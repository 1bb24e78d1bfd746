"""Brings the Chinese catalog level with the source, and compiles it: `python tests/support/translations.py`."""

import argparse
import ast
import builtins
import io
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from jinja2 import Environment

from whyso.interfaces.command import REPEATABLE, split_help
from whyso.interfaces.verbs import COMMANDS, parser_of

SOURCE = Path(__file__).parents[2] / "src/whyso"
PO = SOURCE / "locale/zh/LC_MESSAGES/whyso.po"
MO = PO.with_suffix(".mo")
ARGPARSE_WORDS = (
    "usage: ",
    "options",
    "positional arguments",
    "argument %(argument_name)s: %(message)s",
    "expected one argument",
    "invalid %(type)s value: %(value)r",
    "invalid choice: %(value)r (choose from %(choices)s)",
    "not allowed with argument %s",
    "the following arguments are required: %s",
    "unrecognized arguments: %s",
)


def marking_calls():
    """Each call whose first argument is a message, with its file."""
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = (
                ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) and node.args else ""
            )
            is_our_error = name.endswith("Error") and name not in ("DatabaseError", *vars(builtins))
            if (is_our_error or name in ("tr", "tr_count", "translatable")) and "assets" not in path.parts:
                yield path.relative_to(SOURCE).as_posix(), name, node


def messages():
    """Each message, or a singular and its plural, with the first file that has it."""
    found = dict.fromkeys(ARGPARSE_WORDS, "argparse")
    for path, name, call in marking_calls():
        texts = [
            each.value
            for each in call.args[: 2 if name == "tr_count" else 1]
            if isinstance(each, ast.Constant)
        ]
        if texts:
            found.setdefault(tuple(texts) if name == "tr_count" else texts[0], path)
    templates = Environment(extensions=["jinja2.ext.i18n"])
    for path in sorted(SOURCE.rglob("*.html")):
        for _, _, strings in templates.extract_translations(path.read_text(encoding="utf-8")):
            texts = [strings] if isinstance(strings, str) else [*filter(None, strings)]
            if texts:
                found.setdefault(
                    tuple(texts) if len(texts) > 1 else texts[0], path.relative_to(SOURCE).as_posix()
                )
    for verb, does in COMMANDS.items():
        for text in (does, *_help_texts(parser_of(verb))):
            found.setdefault(text.removesuffix(REPEATABLE), f"whyso {verb} --help")
    return found


def _help_texts(parser):
    yield from filter(None, split_help(parser.description or "")[:2])
    for action in parser._actions:
        yield from filter(
            None, [action.help, *(each.help for each in getattr(action, "_choices_actions", ()))]
        )
        if isinstance(action, argparse._SubParsersAction):
            for below in action.choices.values():
                yield from _help_texts(below)


def stored():
    with PO.open("rb") as file:
        return pofile.read_po(file)


def compiled(catalog):
    output = io.BytesIO()
    mofile.write_mo(output, catalog)
    return output.getvalue()


def update(translated=()):
    """`translated` gives the Chinese of some messages, by their English."""
    old = stored()
    known = {each.id if isinstance(each.id, str) else each.id[0]: each.string for each in old} | dict(
        translated
    )
    new = Catalog(
        "zh",
        project="whyso",
        header_comment="# whyso in Chinese.",
        creation_date=old.creation_date,
        revision_date=old.creation_date,
        last_translator="",
        language_team="",
        msgid_bugs_address="",
        version="",
        fuzzy=False,
    )
    for message, place in messages().items():
        string = known.get(message if isinstance(message, str) else message[0], "")
        string = string if isinstance(string, str) else string[0]
        new.add(
            message, string if isinstance(message, str) else (string,), auto_comments=[place]
        ).flags.clear()
    with PO.open("wb") as file:
        pofile.write_po(file, new, width=110)
    MO.write_bytes(compiled(stored()))


if __name__ == "__main__":
    update()
