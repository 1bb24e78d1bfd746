"""What people call the parts of a decision record, and the headings around records."""

import re
from functools import lru_cache

from whyso.base.vocabulary import State
from whyso.formats import places, statuses

# Lower case, with no accents on Latin letters.
_FIELDS = {
    "Decision": """decision, decision outcome, the decision, decision summary,
        final decision, decided, what, choice, chosen, chosen option, entscheidung, besluit, decisao,
        decisione, решение, рішення, decyzja, 决定, 决策, 決策, 決定, 决策内容, 決定事項, 結論, 结论,
        方案, 选择, 결정""",
    "Rationale": """rationale, why, reason, reasons, reasoning, justification, begrundung, grund, warum,
        motivo, motivos, razon, razones, por que, justificacion, justificativa, raison, pourquoi,
        motivacion, motivacao, uzasadnienie,
        motivazione, обоснование, причина, 理由, 原因, 依据, 为什么, 根拠, 이유, 근거""",
    "Context": """context, background, problem, problem statement, context and problem statement, kontext,
        hintergrund, contexto, contexte, contesto, problema, контекст, проблема, 背景, 问题, 上下文,
        コンテキスト, 배경, 맥락""",
    "Status": """status, state, statut, etat, estado, estatus, stato, situacao,
        статус, stav, durum, trang thai, 状态, 狀態, 状態, ステータス, 상태""",
    "Outcome": "outcome",
    "Date": """date, when, decision date, date recorded, decided on, created, datum, fecha,
        data, дата, tarih, 日期, 时间, 日付, 決定日, 날짜, 일자""",
    "Changelog": "changelog, change log, history, revision, 变更记录, 変更履歴",
    "Options considered": """options, considered options, alternative, alternatives,
        considered alternatives, considered, alternativen, optionen, alternativa, alternativas,
        opciones, opcoes, alternatywy, analysis of alternatives,
        альтернативы, варианты, 备选, 备选方案, 備選方案, 替代方案, 选项, 候选方案,
        考虑过的方案, 考虑的方案, 其他方案, 代替案, 選択肢, 検討した選択肢, 대안""",
    "Ruled out": """ruled out, rejected, rejected alternative, rejected alternatives,
        discarded alternatives, discarded options, rejected approaches,
        alternatives rejected, alternative rejected, rejected options, options rejected, not chosen,
        forecloses, non goals, verworfen, verworfene alternativen, descartado, alternativa descartada,
        alternativas descartadas, 否决, 否决方案, 否决的方案, 被否决的方案, 已否决方案, 放弃的方案,
        不采用, 却下した案""",
    "Consequences": """consequences, consequence, implications, impact, konsequenzen, folgen,
        consecuencia, consecuencias, consequencias, conseguenze, последствия, 影响, 影響, 后果, 代价,
        결과, 영향""",
    "Supersedes": "supersedes, supercedes, replaces, ersetzt, remplace, reemplaza a, substitui, 取代",
    "Superseded by": """superseded by, superceded by, replaced by, successor, ersetzt durch, remplace par,
        reemplazado por, reemplazada por, substituido por""",
    "Amends": "amends, partially supersedes, supersedes in part",
    "Amended by": "amended by, partially superseded by, superseded in part by",
}
# A heading with one of these names shows that the heading above it is a record's title.
CORE_FIELDS = {"Decision", "Rationale", "Context", "Status", "Date", "Options considered", "Consequences"}
# Headings that are about a log, or are a minor part of a record.
_ASIDE = (
    r"how to|como usar|last updated|updated?(?:$|:)|future (?!proof)\w+$|lessons|appendix"
    r"|what i.*differently|version:? v?\d|decision (?:\w+ )?process$"
    r"|(?:(?:decision|entry|adr) )?(?:template|format|index|indice|modelo(?= adr)|plantilla|formato)"
    r"(?:$| (?:for|of|de|to|para|adr)\b)"
    r"|(?:(?:table of )?contents|overview|summary|introduction|purpose|about|governance|legend|notes?"
    r"|references|see also|links|related|next (?:steps|actions)|risks|implementation(?: details| notes)?"
    r"|glossary|(?:final )?conclusions?|contacto?|approvals?|sign off|vorlage"
    r"|목차|目次|目录|索引|模板|说明|格式|格式示例|概述|参考)$"
)
_IN_COLLECTION_NAMES = {
    *"questions items issues ideas alternatives approaches options proposals topics".split(),
    *"and or still under key log the decision records record".split(),
    *"architecture architectural technical design product".split(),
}
_ABOUT_DECIDING = r"\b(?:how|when|before|making|make|documenting|recording|process|workflow)\b"
_STILL_OPEN = (
    r"\b(?:to (?:be )?(?:make|made|take|decide)|outstanding|futures?|futuras|upcoming|needed|required"
    r"|undecided|unresolved|pend[ei]\w+|por tomar|offene?|\w*kunftige|geplante|a venir|proximas)\b"
    r"|未来|将来|后续决策|今後"
)
_OPTIONS = r"(?:alternative|other) (?:approaches|designs|options|solutions)|approaches(?= considered)"
_WHOSE = r"(?:current|adr|decision|document|approval|review)[ _-]|当前|决策|文档"
_PARTICIPLE = (
    r" (?:made|taken|decided|accepted|considered|evaluated|history|actual|considerad[ao]s?|envisagees)$"
)
STATUS_LABEL = rf"(?:{_WHOSE})?(?:{'|'.join(map(str.strip, _FIELDS['Status'].split(',')))})"
_ACCENTS = str.maketrans("áàâãäçéèêëíîïóôõöúùûüñ-_", "aaaaaceeeeiiioooouuuun  ")
_NAMES = {each.strip(): field for field, names in _FIELDS.items() for each in names.split(",")}


@lru_cache(maxsize=4096)
def bare(heading: str) -> str:
    """A heading without its number, ornaments and closing remark."""
    words = re.sub(r"^[\W\d_]+|\s*[(（][^()（）]*[)）]\W*$", "", heading[:200].lower())
    return " ".join(words.translate(_ACCENTS).strip(" *`.。:：?").split())


@lru_cache(maxsize=4096)
def field_of(label: str) -> str:
    """The field that a label, heading or column stands for; empty if none. `背景 / Context` counts."""
    name = re.sub(_PARTICIPLE, "", re.sub(_OPTIONS, "options", bare(label)))
    if re.fullmatch(STATUS_LABEL, name):
        return "Status"
    first = re.split(r"\s*/| & | and |(?<=方案)[与及和]|(?<=[^\0-\u2e80]) (?=[a-z])", name)[0]
    return _NAMES.get(name) or _NAMES.get(first, "")


def says_decision(label: str) -> bool:
    """Unlike `What` or 方案, which name that field only inside a record."""
    return field_of(label) == "Decision" and bare(label) not in ("what", "方案", "结论", "选择")


def is_aside(heading: str) -> bool:
    return bool(re.match(_ASIDE, bare(heading)))


def shows_form(heading: str) -> bool:
    """Whether the fields under an aside are a sample."""
    return bool(re.search(r"^how to .*(?:this|log|decision|entr)|template|format$", bare(heading)))


def mentions_decisions(heading: str) -> bool:
    return bool(re.search(places.DECISIONS, bare(heading)))


def is_collection(heading: str) -> bool:
    """Whether a heading says only that decisions follow: `Key decisions`, `Decision log`, `技术决策`."""
    name = bare(heading)
    return (
        len(name.split()) <= 4 and len(name) < (50 if name.isascii() else 30) and mentions_decisions(heading)
    ) and not re.search(_ABOUT_DECIDING, name)


def state_under(heading: str) -> State | None:
    """The state that a heading such as `Open decisions` or `Superseded` gives to what is under it."""
    name = bare(heading)
    if len(name) > 50:
        return None
    state = statuses.state_of(name)
    if name.startswith("deferred to") or (mentions_decisions(name) and re.search(_STILL_OPEN, name)):
        return State.PROPOSED
    if state not in (State.PROPOSED, State.REJECTED, State.SUPERSEDED) or re.match("archiv|histor|no ", name):
        return None
    rest = [word for word in re.findall(r"\w+", name) if word not in _IN_COLLECTION_NAMES]
    says_only_that = all(
        statuses.state_of(word) or mentions_decisions(word) or len(word) < 3 for word in rest
    )
    return (
        state
        if says_only_that
        and (
            name < "\u2e80"
            or len(name) < 4
            or (len(name) < 9 and bool(re.search("决|決|问题|事项|方案", name)))
        )
        else None
    )
