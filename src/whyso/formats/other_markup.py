"""reStructuredText and AsciiDoc as Markdown, so that one reader serves all three."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docutils import nodes

# In order. The reader needs only headings, lists, samples, links and the attributes that hold facts.
_ASCIIDOC = (
    (r"^(={1,6}) ", lambda found: "#" * len(found[1]) + " "),
    (r"^(\*{2,5}|\.{1,5}) ", lambda found: "  " * (len(found[1]) - 1) + "- "),
    (r"^:(?:rev(?=date))?(status|date|supersedes|superseded-by): +", r"**\1:** "),
    (r"^(?::[\w!-]+:.*|//.*|\[[^\]]*\]+|={4,}|\*{4,}|(?:if|ifn|end)(?:def|if)::.*)$", ""),
    (r"^([^\W\d][\w ]{1,30}):: *", r"**\1:** "),
    (r"(?:link:|xref:|(?=https?://))([^\s\[]{1,300})\[([^\]]{0,300})\]", r"[\2](\1)"),
    (r"<<([^,#<>]{1,300}+)#?[^,<>]{0,100}+,? ?([^<>]{0,300})>>", r"[\2](\1)"),
)


def as_markdown(text: str, path: str) -> str:
    if path.lower().endswith(".rst"):
        return _from_restructured_text(text)
    return (
        "\n".join(_from_asciidoc(text.split("\n"))) if path.lower().endswith((".adoc", ".asciidoc")) else text
    )


def _from_asciidoc(lines: list[str]) -> Iterator[str]:
    delimiter, has_header = "", False
    for line in lines:
        if line.rstrip() == delimiter != "" or (
            not delimiter and re.fullmatch(r"(-{4,}|\.{4,}|/{4,}|```\w*) *", line)
        ):
            delimiter = "" if delimiter else line.rstrip()[: 3 if line[0] == "`" else None]
            yield "```"
        elif delimiter:
            yield line
        elif line.startswith("|==="):
            yield "" if has_header else "| | |\n|---|---|"
            has_header = not has_header
        else:
            for pattern, replacement in _ASCIIDOC:
                line = re.sub(pattern, replacement, line)
            yield line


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
