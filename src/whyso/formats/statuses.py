"""What a status means, in the languages that records are commonly kept in."""

import re
from functools import lru_cache

from whyso.base.vocabulary import State

# How the words begin; `_` is a space or the end of the word. English first, then Europe's, then Asia's.
_WORDS = {
    State.APPLIED: """accepte accept_ approve adopt agreed activ applied decided done implemented
        implementing implementable provisional documented captured passing working ongoing extended
        complete confirmed final lock ship resolved settled current stable live_ merged ratified enacted
        effective valid_ validated yes_ ok_ landed delivered released closed enforced standing stands
        chosen answered recorded revised updated clarified binding established fixed verified executed
        deployed in_force directive mandat in_effect in_use in_place in_production supersedes supercedes
        replaces amends extends publish committed akzept angenommen beschlossen entschieden umgesetzt
        aktiv gültig genehmigt geaccept aanvaard vastgesteld accepté acept aceit accett aprob aprov
        approuv approvat adot vigente ativ actif validé décidé decidid implementad ampliad implémenté
        принят утвержд одобрен реализ действ прийнят zaakcept przyję 采纳 採納 接受 通过 通過 批准 生效
        确认 確認 确定 確定 已决 已定 決定 实施 實施 实现 完成 落地 采用 採用 有效 定案 应用 现行 执行
        拍板 锁定 承認 採択 受理 合意 実装 승인 채택 수락 확정 적용""",
    State.AMENDED: "amended modified refined narrowed 修订 修正 修訂",
    State.SUPERSEDED: """superse superce deprecat obsole obsolè replaced retired reversed reverted
        overturn overrid overrul archived outdated removed sunset historical inactive no_longer
        rolled_back undone ersetzt abgelöst veraltet überholt vervangen remplac dépréci caduc reemplaz
        sustitu substitu superad sostitu deprecad depreciad descontinuad замен устарел отмен zastąp 取代
        替代 代替 废 廢 推翻 撤销 弃用 棄用 过时 失效 置換 置き換 廃止 非推奨 대체 폐기""",
    State.REJECTED: """reject declin withdrawn abandon cancel dropped denied discard dismiss refus retract
        void won_t wont decided_against abgelehnt verworfen zurückgezogen afgewezen rejet rechaz rejeit
        descart rifiut respint отклон отверг відхил odrzuc 拒绝 拒絕 否决 否決 放弃 放棄 撤回 驳回 取消
        却下 棄却 거부 거절 기각 반려""",
    State.PROPOSED: """propose proposal proposé propost draft final_draft revised_draft revised_proposal
        pending open_ defer postpon planned on_hold tbd undecided unresolved wip_ review_ discuss await
        blocked needs tentative candidate to_be rfc_ in_progress consider vorgeschlagen vorschlag entwurf
        offen voorgesteld concept brouillon attente propuest borrador pendiente abiert abert ouvert
        rascunho pendente bozza предлож предлага черновик рассмотр обсужд запропон 提议 提議 草案 草稿 待
        未决 未定 提案 讨论 討論 评审 暂缓 搁置 検討 保留中 下書き 承認待 제안 초안 검토 보류""",
}
_STEMS = {
    (stem if stem > "\u2e80" else f" {stem}").replace("_", " "): state
    for state, stems in _WORDS.items()
    for stem in stems.split()
}
_SIGNS = {**dict.fromkeys("✅✓✔🟢", State.APPLIED), "❌": State.REJECTED, "no": State.REJECTED}
_NEGATION = r"(?: (?:not|no|never|non|nicht|não|не)(?: yet| be| been)?|[未不][予被]?)$"
# `Working draft`; `Accepted in 2020, later deprecated`.
_THEN = (
    r" \w+(?: (draft|proposal)|(?: \d+| in| on| and| later| then| now)*+"
    r" (deprecated|superseded|obsolete|rejected|withdrawn|reverted|retired)(?: \d+| in| on)*+) "
)
IN_PART = (
    r"(?i)partial|partly|\bparts?\b|in[-_]?part|mostly|largely|\bonly\b|except|portion|\bsections?\b|§"
    r"|teilweise|parcial|partiel|parzial|en partie|[ei][mn] parte|deels|частичн|częściow"
    r"|部分|一部|局部|仅|일부|부분"
)


@lru_cache(maxsize=1024)
def state_of(status: str) -> State | None:
    """The state that the first status word stands for, or the last of `Proposed → Accepted`."""
    said = re.sub(r"~~[^~]*~~|\]\([^)]*\)", "", status.lower())
    said = re.sub(r"^(?:[\W\d]*+\w++[^\w→>]*+[→>])+(?=\W*[^\W\d]{2,}\b(?!\W?\d))", "", said)
    words = " " + " ".join(re.findall(r"[^\W_]+", said[:80])) + " "
    found = [(words.find(stem), -len(stem), state) for stem, state in _STEMS.items() if stem in words]
    if not found:
        return _SIGNS.get(said.strip(" \ufe0f")[:1] if words == "  " else words.strip())
    start, _, state = min(found)
    if len({each[2] for each in found}) > 2 and re.match(r"\W*\w+\W*[|/]\W*\w+\W*[|/]", said):
        return None  # a template's choices, of which none was picked
    if state == State.APPLIED and len(found) > 1 and (later := re.fullmatch(_THEN, words[start:])):
        return state_of(later[1] or later[2])
    if re.search(_NEGATION, words[:start]):
        return State.PROPOSED if re.search("yet|未", words[:start]) else State.REJECTED
    is_partial = state == State.SUPERSEDED and re.search(IN_PART, re.sub(r"\[[^\]]*\]?", "", said))
    return State.AMENDED if is_partial else state
