"""The fields of a free-form entry, whether they are headings, labelled lines or a small table."""

import re

from whyso.base.text import one_line, shorten
from whyso.formats import labels, markdown, statuses
from whyso.formats.escaping import decode
from whyso.formats.freeform.names import bare, field_of, says_decision

_BOLD = r"([^*_:：]{2,40}+)(?:(?:[:：]|(?<=[.。]))(?:\*\*|__)|(?:\*\*|__) ?[:：])"
_LABEL = re.compile(
    r"\n(?!\n)(?:(#{1,6}+) +([^\n:：]*)[:：]?"
    rf"|(?: {{0,3}}+| *+[-*+>] ++)(?:(?:\*\*|__){_BOLD}"
    r"|[_*]{0,2}([^\W\d_][\w -]{1,30}+)\*? ?(?::[_*]?\s|：|[–—] |\n[-=]{3,}(?=\n))"
    r"|(?:\*\*|__)([^*_\n]{2,30})(?:\*\*|__)\n))"
    rf"|\*\*(?<=[ ·|]\*\*){_BOLD}|__(?<=[ ·|]__){_BOLD}"
)
# Status and date may share a line with other facts.
_IN_A_ROW = (
    r"[·•|\s](?:(?<!\s)\s*+[*_]{0,2}|(?=[^a-z\s]))"
    r"([^\W\d_]{2,10}+)[*_]{0,2} ?(?::(?=\s)|：)(?=\s?([^\n|·•]{1,200}))"
)
_END_OF_VALUE = re.compile(r"\n(?:#|\*\*[^*\n]{2,40}(?:[:：]\*\*|\*\*[:：])|\n(?!\s*[-*+] |\s*\d+[.)] ))")
_WHY = r"Why (?!not)|Reasons? for|Rationale "  # as a log's heading, `Why Postgres` would be a title
_LISTS = ("Options considered", "Ruled out")
_FACTS = ("Status", "Date")


def fields_of(text: str) -> dict[str, str]:
    """The opening of each field, and the whole of a list of alternatives. Samples in fences are left out."""
    text = "\n" + markdown.without_samples(text)
    found: list[tuple[str, re.Match[str]]] = []
    is_about_whole = True
    for label in _LABEL.finditer(text):
        field = field_of(label[label.lastindex or 0])
        if label[1]:
            # Under another heading, a status or date is that of an option, a task or a reply.
            is_title = not found and text.find("\n#", 0, label.start()) < 0
            is_about_whole = is_title or field in (*_FACTS, "Decision") or "meta" in bare(label[2])
            field = "" if is_title and text[label.end() - 1] in ":：" else field
        if not field and found and re.match(_WHY, label[label.lastindex or 0]):
            field = "Why"
        if field and (is_about_whole or label[1] or field not in _FACTS):
            found.append((field, label))
    fields = _facts_in_rows(text[:1500])
    for at, (field, label) in enumerate(found):
        if field in _LISTS:
            fields[field] = _joined(
                fields.get(field, ""), _alternatives(text, label, found[at + 1 : at + 30])
            )
        elif not fields.get(field) or (
            field == "Status" and label[1] and not statuses.state_of(fields[field])
        ):
            end = found[at + 1][1].start() if at + 1 < len(found) else len(text)
            value = _value(text[label.end() : end], label)
            fields[field] = _latest_status(value) if field == "Status" and "\n" in value else value
    if why := fields.pop("Why", ""):
        fields.setdefault("Rationale", why)
    return {name: decode(value) for name, value in fields.items() if value}


def count_decisions(text: str) -> int:
    labelled = _LABEL.finditer("\n" + markdown.without_samples(text))
    return sum(says_decision(label[label.lastindex or 0]) for label in labelled)


def _value(text: str, label: re.Match[str]) -> str:
    """Up to the end of the paragraph, or of the list or paragraph that it introduces."""
    if label[0].count("**") == 1:  # `**Status: Draft**`
        text = text.replace("**", "", 1)
    if "\n" not in (line := text.strip()):
        return "" if line.startswith("##") else line.rstrip(" ·•|\\")
    if bullet := re.match(r"\n( *)[-*+] ", label[0]):
        text = re.split(rf"\n {{0,{len(bullet[1])}}}[-*+] ", text, maxsplit=1)[
            0
        ]  # the next bullet is another fact
    if nested := re.match(r"\s*(\n +)", text):
        text = text.replace(nested[1], "\n")
    text = text.strip()
    if text.startswith("##"):
        text = text.lstrip("# ").replace("\n\n", "\n", 1)
    end = _END_OF_VALUE.search(text)
    if end and text.endswith((":", "："), 0, end.start()) and end[0] == "\n\n":
        end = _END_OF_VALUE.search(text, len(text) - len(text[end.end() :].lstrip()))
    return markdown.trimmed(text[: end.start()] if end else text).rstrip("\\")


def _latest_status(value: str) -> str:
    """Of a list of boxes, the one that is ticked; of a dated history, the last."""
    lines = value.split("\n")
    if re.match(r"[-*+] \[[ xX]\]", value):
        return next((line[6:] for line in reversed(lines) if line[3:4] in ("x", "X")), lines[0][:5])
    lines = lines[2:] if len(lines) > 2 and markdown.is_table_rule(lines[1]) else lines
    dated = [line for line in lines if labels.date_in(line) and statuses.state_of(line)]
    if len(dated) == len(lines):
        return max(reversed(dated), key=labels.date_in)
    return re.split(r"\n(?:\n|[-*+] )", value, maxsplit=1)[0] if value[0] not in "-*+" else value


def _alternatives(text: str, label: re.Match[str], later: list[tuple[str, re.Match[str]]]) -> str:
    """As a list, whether they are written as one, as subheadings or as a table."""
    if label[1]:
        following = re.compile(rf"\n#{{1,{len(label[1])}}} ").search(text, label.end())
        end = following.start() if following else len(text)
    else:
        indent = len(label[0]) - len(label[0].lstrip("\n "))
        peers = (each.start() for _, each in later if not each[0].startswith("\n" + " " * indent))
        end = next(peers, len(text))
    written = text[label.end() : end].strip()
    if label[1] and len(parts := markdown.sections(written)) > (0 if written[:1] == "#" else 1):
        level = min(part.level for part in parts if part.level) if parts[-1].level else 0
        options = [
            (part.title, part.body.strip().partition("\n\n")[0]) for part in parts if part.level == level
        ]
    elif (label[1] or written[:1] == "|") and (rows := list(markdown.table_rows(written.split("\n")))):
        options = [(cells[0], "; ".join(cells[1:])) for _, _, cells in rows]
    else:
        return markdown.trimmed(written) if label[1] else _value(text[label.end() : end], label)
    return "\n".join(f"- {name}: {shorten(why, 300)}".rstrip(": ") for name, why in options)


def _joined(earlier: str, value: str) -> str:
    """`Alternative considered:` may come once for each."""
    if not (earlier and value):
        return earlier or value
    return "\n".join(each if each[:2] in ("- ", "* ") else f"- {one_line(each)}" for each in (earlier, value))


def _facts_in_rows(opening: str) -> dict[str, str]:
    """From a table of facts, across or down, or from a line that holds several."""
    opening = re.split(r"\n#{2,6} (?!(?i:meta|status))", opening.lstrip("\n"), maxsplit=1)[0]
    pairs = []
    if "|" in opening:
        rows = list(markdown.table_rows(opening.split("\n")))
        for _, columns, cells in rows:
            if len(columns) == 2 and not field_of(columns[1]):
                pairs += [(cells[0], cells[-1]), (columns[0], columns[1])]
            elif len(rows) == 1 and "Decision" not in map(field_of, columns):
                pairs += zip(columns, cells, strict=False)
    if opening.count(":") + opening.count("：") > 1:
        pairs += [pair for pair in re.findall(_IN_A_ROW, opening) if _is_fact(*pair)]
    return {field: value.strip("* ") for name, value in reversed(pairs) if (field := field_of(name))}


def _is_fact(name: str, value: str) -> bool:
    field = field_of(name)
    return bool(
        labels.date_in(value[:30]) if field == "Date" else field == "Status" and statuses.state_of(value)
    )
