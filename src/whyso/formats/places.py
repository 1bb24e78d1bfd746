"""How a file's path shows what it holds. Every name here is in lower case."""

import re
from functools import lru_cache

from whyso.base import layout
from whyso.formats.format import Place

DOCUMENT_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc")
INSTRUCTION_FILES = (
    "agents.md",
    "claude.md",
    "gemini.md",
    "qwen.md",
    "codebuddy.md",
    "copilot-instructions.md",
)
FOREIGN_FOLDERS = {
    "node_modules",
    "vendor",
    "third_party",
    "site-packages",
    "venv",
    "__pycache__",
    "dist",
    "target",
    "versioned_docs",
}
# A folder of samples has one of these as the last word of its name.
_SAMPLE_WORDS = set(
    "fixture fixtures testdata test tests example examples samples template templates skills".split()
)
_ARTICLE_FOLDERS = {"blog", "blogs", "posts", "_posts", "_drafts", "articles", "news"}
# "Decisions", or a log of them.
DECISIONS = (
    r"(?:(?<![a-z])|(?<=architecture)|(?<=design))"
    r"(?:d[eé]cisions|d[eé]cision[-_ ]?(?:logs?|records?|register|journal)|adrs|decisiones"
    r"|decis[oõ]es|decisioni|beslissingen|besluiten|beslut(?:ninger)?|decyzje|kararlar|keputusan|решени[яй])"
    r"(?![a-z])|entscheidung(?:en|s(?:log|protokoll))"
    r"|[决決]策(?:(?=[记記紀日清汇总總摘说列历档台文与與和及]|表$)|(?![一-鿿]))"  # not 决策树
    r"|[决決]定(?:记录|記録|事項|ログ)|意思決定|의사결정|결정.?(?:기록|사항|로그)"
)
_NUMBERED = r"(?:[a-z]{1,10}[-_]){0,3}[a-z]{0,3}\d{2,}(?![a-z\d])|\d+[-_. ]|0\d\d"
_CALLED_AN_ADR = r"(?:^|[-_ ])(?:adr|decision)[-_ ]?(?:[a-z]+-)?\d|^dr[-_]\d{3}"
_TEMPLATE = r"(?:^|[-_. ])(?:template|tmpl|plantilla|vorlage|modele|模板|テンプレート)"
_PLACEHOLDER_NUMBER = r"(?:[a-z]+[-_]){0,2}[-_0xyndm]*(?:adr|madr|decision)?[-_0xn.]*"
_NO_ADR = (
    r"[-_0]*(?:adr[-_])?(?:index|readme|toc|overview|example|sample|summary|agents|claude|contributing|skill|process|changelog)"
    r"(?:\.[-a-z]+)?"
)


def place_of(path: str, *, is_named: bool = False) -> Place:
    folder, _, name = path.rpartition("/")
    return Place(folder, name, is_named, not is_named and is_foreign(folder))


@lru_cache(maxsize=4096)
def is_foreign(folder: str) -> bool:
    """Whether a folder is among other people's files or samples, or holds only what whyso writes."""
    if f"{folder}/".startswith((layout.DAILY_LOGS + "/", layout.DRAFTS + "/")):
        return True
    return any(name in FOREIGN_FOLDERS or _holds_samples(name) for name in folder.split("/"))


def _holds_samples(name: str) -> bool:
    last_word = name.strip("_").replace("_", "-").rpartition("-")[2]
    return (last_word in _SAMPLE_WORDS or name == "test-data") and not any(map(str.isdigit, name[:7]))


def is_at(path: str, place: Place) -> bool:
    return path == f"{place.folder}/{place.name}"


def is_journal(place: Place) -> bool:
    return not place.folder and place.name in (layout.JOURNAL.lower(), layout.STAGED_JOURNAL.lower())


def is_staged(place: Place) -> bool:
    return place.folder == layout.TEAM_STAGING


def is_draft(place: Place) -> bool:
    return place.folder == layout.DRAFTS and _is_day(place.name)


def is_daily(place: Place) -> bool:
    return f"{place.folder}/".startswith(layout.DAILY_LOGS + "/") and _is_day(place.name)


def is_diary(place: Place) -> bool:
    return not place.is_foreign and f"/{place.folder}".endswith("/" + layout.MEMORY) and _is_day(place.name)


def is_sop(place: Place) -> bool:
    return place.folder == layout.MEMORY and place.name != "readme.md"


def is_log(place: Place) -> bool:
    if place.is_foreign:
        return False
    if _is_log_name(place.name):  # an article may be about decisions
        return _ARTICLE_FOLDERS.isdisjoint(place.folder.split("/")[-2:]) or place.name.startswith(
            "decisions."
        )
    return is_inbox(place) and _may_be_record(place)


def is_adr(place: Place) -> bool:
    """A file in a folder of decisions, or one that is called an ADR."""
    name = own_name(place)
    if place.is_foreign or not (
        place.is_named
        or is_adr_folder(place.folder)
        or (("dr" in name or "decision" in name) and re.search(_CALLED_AN_ADR, name))
    ):
        return False
    # Other files in an ADR's own folder are its attachments.
    is_attachment = re.match(r"(?:adr.?)?\d{3}.*[a-z]", place.folder.rpartition("/")[2]) and "adr" not in name
    is_own = is_numbered(place) or not (is_attachment or _is_log_name(name))
    return is_own and _may_be_record(place) and not is_inbox(place)


def is_document_with_decisions(place: Place) -> bool:
    """Agents' instructions, and what GSD, spec-kit, OpenSpec and Kiro write."""
    if place.name in ("design.md", "research.md"):
        is_known = not {"specs", "openspec"}.isdisjoint(place.folder.split("/"))
        return is_known and not is_foreign(
            place.folder.rpartition("/")[0]
        )  # a change may be called add-tests
    is_known = place.name in INSTRUCTION_FILES or (
        place.name == "project.md" and place.folder.endswith(".planning")
    )
    return is_known and not place.is_foreign


def may_be_adr(place: Place) -> bool:
    """Numbered, dated or with a folder of its own among decisions, so that only its text can tell."""
    if place.is_foreign:
        return False
    if is_numbered(place):
        return _may_be_record(place)
    return is_folder_page(place.name) and is_adr_folder(place.folder.rpartition("/")[0])


def may_be_unnumbered_adr(place: Place) -> bool:
    """Any other document in a folder. It counts only if most of those beside it are decisions too."""
    return (
        not place.folder.startswith(".")
        and not place.is_foreign
        and (is_folder_page(place.name) or _may_be_record(place))
    )


@lru_cache(maxsize=4096)
def is_adr_folder(folder: str) -> bool:
    """It, or one of the two above it, has a name that ends in `adr`, `decisions` or the like."""
    names = [name for name in folder.split("/")[-3:] if not name[:1].isdigit() or len(name) < 16]
    return any(
        re.search(rf"(?:(?<![a-z])adr|{DECISIONS})(?:记录|記錄)?$|^decisi(?:ones|oni|[oõ]es)", name)
        for name in names
    )


def is_folder_page(name: str) -> bool:
    """The text of an ADR that has a folder to itself."""
    return name.rpartition(".")[0] in ("readme", "index", "_index")


def own_name(place: Place) -> str:
    return place.folder.rpartition("/")[2] + ".md" if is_folder_page(place.name) else place.name


def is_numbered(place: Place) -> bool:
    return bool(re.match(_NUMBERED, own_name(place)))


def _may_be_record(place: Place) -> bool:
    """Not a template, an index or a page for contributors."""
    is_period = re.fullmatch(r"20\d\d(?:-\d\d)?\.md", own_name(place))
    if is_folder_page(place.name) and (is_period or not is_numbered(place)):
        return False
    stem = own_name(place).rpartition(".")[0]
    if template := re.search(_TEMPLATE, stem):
        before, after = stem[: template.start()], stem[template.end() :]
        is_real = re.search("[1-9]", before) and (after or re.search(r"\d[-_ ].*[a-z]", before))
        return bool(is_real or (after and not re.fullmatch(_PLACEHOLDER_NUMBER, before)))
    return not re.fullmatch(_NO_ADR, stem)


def is_inbox(place: Place) -> bool:
    """Agents leave entries here for a log. No person has accepted them as ADRs."""
    return place.folder.endswith("decisions/inbox") or f"{place.folder}/".startswith(
        (".squad/decisions/", ".ai-team/decisions/")
    )


def _is_day(name: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d", name))


def _is_log_name(name: str) -> bool:
    """The word for decisions opens or closes it, before any language or year."""
    stem = name.rpartition(".")[0]
    if not (found := re.search(DECISIONS, stem)):
        return bool(re.fullmatch(r"adr(?:[-_]?log|[._-][a-z]{2}(?:-\w+)?)?", stem))
    closes = re.fullmatch(r"(?:[-_. ](?:log|archive|[a-z]{2}|[a-z]{2}-\w+|[\d-]+))*", stem[found.end() :])
    if len(re.findall("[a-z]+", stem)) > 5:
        return False
    return bool(closes or not found.start() or found[0] != "decisions") and not re.search(_TEMPLATE, stem)
