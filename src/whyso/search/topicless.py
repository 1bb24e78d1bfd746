"""Questions about the past that name no topic: "what did we decide last time?", 做了哪些假设."""

import re
from datetime import date
from typing import NamedTuple

from whyso.base.vocabulary import OPEN_STATES, State
from whyso.index import terms
from whyso.search import periods, question

_ASSUMED = "assume assumed assumption assumptions guess guessed guesses 假设 假定"
_WAITING = """waiting wait waits pending open unresolved undecided escalated escalations
    unconfirmed unreviewed unanswered 没确认 未确认 没定 未定 未决 没审 需要我
    待确认 待审核 待审批 待处理 待决定 待审 待定 等我确认 等我"""
_WORK = """finish finished complete completed done doing work working worked happen happened progress status
    session sessions context conversation leave left stop stopped talk talking talked discuss
    discussing say said 完成 进度 进展 会话 对话 上下文 任务 讨论 做 干 忙 聊 说"""
# Without one of these, the same words are a topic: "how do we resume a session?"
_PAST = """did was were has have last latest recent previous previously earlier past far history any anything
    me my decided waiting pending assumptions questions 之前 以前 先前 上一次 上次 上回 前一次
    当时 当初 历史 刚才 刚 假设 过去 到哪 定的 待 了 过 哪些"""
_FRAME = """time prior way made make get got off list show give tell restore resume recover recap catch pick
    everything thing things question conclusion conclusions conclude agree agreed review
    change changed changes need needs confirm summarize summarise new
    总结 确认 需要 改 变 拍板
    恢复 继续 接着 给我 告诉 列出 决策 决定 结论 记录 事情 事项 问题 这么 这样 那么 那样 看 事
    你 我 都 还 有 些 定 到 哪 啥 嘛 请 出 来 下 在"""
_JUST_NOW = (
    r"\bwhat (?:were we|was i|were you|did we|did you|did i) (?:just|doing|working on|talking about)"
    r"|\bwhere (?:were we|did we leave off)\b|刚[才刚]|[做聊说]到哪"
)
_NEWS = r"\bwhat(?:.s| is) (?:new|left)\b|\bneeds? m[ey]\b"
_KEY_DECISIONS = (
    r"(?i)\b(?:key|(?:most )?important|main|major|pinned) decisions\b|(?:关键|重要|主要)的?决[策定]"
)
_LONGEST = 100
_FEWEST_WORDS = 3  # fewer are keywords, as in `recall "last session"`


class Wish(NamedTuple):
    """The newest entries that answer such a question."""

    states: tuple[State, ...] = ()
    period: periods.Period | None = None
    is_about_work: bool = False  # so the last session leads
    is_about_now: bool = False  # so the conversation itself answers
    is_pinned: bool = False  # so the key decisions answer, if any are pinned


def wish_in(text: str) -> Wish | None:
    """None if the question has a topic."""
    period = periods.named_in(text, date.today()) if len(text) <= _LONGEST else None
    text, is_pinned = re.subn(_KEY_DECISIONS, " ", period.rest if period else text)
    if not has_no_topic(text):
        return None
    if is_pinned:
        return Wish((), period, is_pinned=True)
    text = terms.simplified(text).lower()
    if re.search(r"\babout \w", text):
        return None
    is_sentence = len(re.findall(r"[a-z]+|[^\W\da-z]{2}", text)) >= _FEWEST_WORDS
    if not (period or (is_sentence and _says(_PAST, text)) or re.search(f"{_JUST_NOW}|{_NEWS}", text)):
        return None
    if _says(_ASSUMED, text):
        return Wish((State.ASSUMED,), period)
    if _says(f"{_WAITING} needs", text):
        return Wish(OPEN_STATES, period)
    is_about_work = _says(f"{_WORK} do", text) and not _says("why 为什么 为啥 决定 决策", text)
    return Wish((), period, is_about_work, not period and bool(re.search(_JUST_NOW, text)))


def has_no_topic(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    words, han = terms.by_script(text)
    known = f"{_ASSUMED} {_WAITING} {_WORK} {_PAST} {_FRAME}".split()
    if not question.words_in(words) <= question.STOP_WORDS.union(question.ASKING_WORDS, known):
        return False
    for phrase in sorted([*known, *question.ASKING_PHRASES.split("|")], key=len, reverse=True) if han else ():
        han = han.replace(phrase, " ")
    return not han.strip()


def _says(words: str, text: str) -> bool:
    said = question.words_in(terms.by_script(text)[0])
    return any(word in said if word.isascii() else word in text for word in words.split())
