"""reStructuredText and AsciiDoc as Markdown, so that one reader serves all three."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from whyso.base.text import one_line

if TYPE_CHECKING:
    from docutils import nodes

_ASCIIDOC_BLOCK = r"(?P<delimiter>-{4,}|\.{4,}|/{4,}|\|={3,})|(?P<fence>```)\w*|ifdef::\w*help\[\]"
# In order. The reader needs only headings, lists, samples, links and the attributes that hold facts.
_ASCIIDOC = (
    (r"^(={1,6}) ", lambda found: "#" * len(found[1]) + " "),
    (r"^(\*{2,5}|\.{1,5}) ", lambda found: "  " * (len(found[1]) - 1) + "- "),
    (r"^:(?:rev(?=date)|adr-|page-)?(status|date|supersedes|superseded-by): +", r"**\1:** "),
    (r"^(?::[\w!-]+:.*|//.*|\[[^\]]*\]+|={4,}|\*{4,}|(?:if|ifn|end)(?:def|if)::.*)$", ""),
    (r"^([^\W\d][\w ]{1,30}):: *", r"**\1:** "),
    (r"^\.([^\W\d].{0,80})$", r"**\1**"),
    (r"^(- )?\*([^*\s][^*]{0,200})\*(?![*\w])", r"\1**\2**"),
    (r"(?:link:|xref:|(?=https?://))([^\s\[]{1,300})\[([^\]]{0,300})\]", r"[\2](\1)"),
    (r"<<([^,#<>]{1,300}+)#?[^,<>]{0,100}+,? ?([^<>]{0,300})>>", r"[\2](\1)"),
)


def as_markdown(text: str, path: str) -> str:
    if path.lower().endswith(".rst"):
        return _from_restructured_text(text)
    return _from_asciidoc(text) if path.lower().endswith((".adoc", ".asciidoc")) else text


def _from_asciidoc(text: str) -> str:
    """Every heading stays on its line."""
    lines = text.split("\n")
    converted: list[str] = []
    while (at := len(converted)) < len(lines):
        line = lines[at].rstrip()
        if not (block := re.fullmatch(_ASCIIDOC_BLOCK, line)):
            converted.append(_asciidoc_line(lines[at]))
            continue
        closer = block["delimiter"] or block["fence"] or "endif::"
        closing = (each for each in range(at + 1, len(lines)) if _closes(lines[each], closer))
        inner = lines[at + 1 : next(closing, len(lines))]
        if closer[0] == "|":
            converted += _asciidoc_table(inner, lines[at - 1] if at else "")
        else:  # a sample, a comment, or text that is shown only on request, as arc42's help is
            converted += ["```", *inner, "```"]
    return "\n".join(converted)


def _closes(line: str, closer: str) -> bool:
    return line.rstrip() == closer or (closer == "endif::" and line.startswith(closer))


def _asciidoc_line(line: str) -> str:
    for pattern, replacement in _ASCIIDOC:
        line = re.sub(pattern, replacement, line)
    return line


def _asciidoc_table(lines: list[str], attributes: str) -> list[str]:
    """A cell may take any number of lines, so rows are counted off by the number of columns."""
    cells: list[tuple[int, list[str]]] = []
    for at, line in enumerate(lines):
        before, *opened = re.split(r"(?:(?<!\S)[\d.+*<>^]{0,6}[ahms]?|(?<!\\))\|", line)
        if cells:
            cells[-1][1].append(before)
        cells += [(at, [cell]) for cell in opened]
    width = sum(at == cells[0][0] for at, _ in cells)
    if columns := re.search(r'cols="?([^"\]]+)', attributes):
        counts = (re.match(r"\s*(\d{1,2})\*", each) for each in re.split("[,;]", columns[1]))
        width = max(width, sum(int(count[1]) if count else 1 for count in counts))
    rows: list[str] = []
    for start in range(0, len(cells), width or 1):
        row = (one_line(" ".join(map(_asciidoc_line, parts))) for _, parts in cells[start : start + width])
        rows += [""] * (cells[start][0] + 1 - len(rows)) if rows else []
        rows += [f"| {' | '.join(row)} |", *([] if rows else ["|---" * width + "|"])]
    return [*rows, *[""] * (len(lines) + 2)][: len(lines) + 2]


def _from_restructured_text(text: str) -> str:
    from docutils import frontend, utils  # slow to import, and few projects need it
    from docutils.parsers.rst import Parser

    settings = frontend.get_default_settings(Parser)
    # A record must not make whyso read other files or addresses.
    vars(settings).update(file_insertion_enabled=False, raw_enabled=False, syntax_highlight="none")
    vars(settings).update(report_level=5, halt_level=5, line_length_limit=len(text) + 1)
    document = utils.new_document("", settings)
    try:
        Parser().parse(text, document)
    except RecursionError:
        return text
    lines: list[str] = []
    for line, block in _blocks(document, 0):
        lines += [""] * max(bool(lines), line - 1 - len(lines)) + block.split("\n")
    return "\n".join(lines) + "\n"


def _blocks(parent: "nodes.Element", depth: int) -> Iterator[tuple[int, str]]:
    """Each block as Markdown, with the line that it should start on if it is a heading."""
    from docutils import nodes

    for node in parent.children:
        if not isinstance(node, nodes.Element) or isinstance(node, nodes.Invisible):
            continue
        if isinstance(node, nodes.title):
            yield (node.line or 1) - 1, f"{'#' * min(max(depth, 1), 6)} {_inline(node)}"
        elif isinstance(node, nodes.system_message):  # a directive of Sphinx's, which docutils does not know
            yield from ((0, f"```\n{each.astext()}\n```") for each in node.findall(nodes.literal_block))
        elif isinstance(node, nodes.FixedTextElement):
            yield 0, f"```\n{node.astext()}\n```"
        elif isinstance(node, nodes.TextElement):
            yield 0, _inline(node)
        elif isinstance(node, (nodes.bullet_list, nodes.enumerated_list)):
            listed = (
                "\n".join(block for _, block in _blocks(item, depth))
                for item in node.children
                if isinstance(item, nodes.Element)
            )
            yield 0, "\n".join("- " + item.replace("\n", "\n  ") for item in listed)
        elif isinstance(node, nodes.field):
            yield (
                0,
                f"**{node[0].astext()}:** " + "\n".join(block for _, block in list(_blocks(node, depth))[1:]),
            )
        elif isinstance(node, nodes.table):
            rows = [
                [" ".join(_inline(cell).split()) for cell in row.children] for row in node.findall(nodes.row)
            ]
            yield (
                0,
                "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]),
            )
        else:
            yield from _blocks(node, depth + isinstance(node, nodes.section))


def _inline(node: "nodes.Node") -> str:
    from docutils import nodes

    if not isinstance(node, nodes.Element):
        return node.astext()
    text = "".join(map(_inline, node.children))
    if role := isinstance(node, nodes.problematic) and re.fullmatch(
        r":([\w:]+):`(?:(.*) <)?([^<>]*)>?`", text
    ):
        return f"[{role[2] or role[3]}]({role[3]}.rst)" if role[1] == "doc" else role[2] or role[3]
    if isinstance(node, nodes.reference) and "refuri" in node:
        return f"[{text}]({node['refuri']})"
    mark = {"strong": "**", "emphasis": "*", "literal": "`"}.get(node.tagname, "")
    return f"{mark}{text}{mark}"
