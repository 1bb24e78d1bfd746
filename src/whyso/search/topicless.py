"""Questions about the past that name no topic: "what did we decide last time?", 做了哪些假设."""

import re
from datetime import date
from typing import NamedTuple

from whyso.base.vocabulary import OPEN_STATES, State
from whyso.index import terms
from whyso.search import periods, question

_ASSUMED = r"assum\w*|guess\w*|假[设定]"
_WAITING = (
    r"waiting|waits?|pending|open|unresolved|undecided|escalat\w*"
    r"|[待等]着?我?(?:确认|审[核批]?|处理|决定|拍板)|待定"
)
_WORK = (
    r"finish\w*|complet\w*|done|work\w*|happen\w*|progress|status|session|context|conversation|leave|left"
    r"|完成|进[度展]|会话|对话|上下文|任务|[做干忙聊]"
)
# These only frame such a question. Any other word is a topic.
_FRAME = (
    r"last|time|latest|recent|previous\w*|earlier|past|prior|history|so|far|way|made|make|get|got|off|list|show"
    r"|give|tell|restore|resume|recover|recap|catch|pick|any\w*|everything|things?|questions?|conclu\w*|agreed?|review"
    r"|[上前]一?[次回]|之前|刚[才刚]|历史|过去|先前|恢复|继续|接着|给我|告诉|看看?|列出|决[策定]|结论|记录|事[情项]?|问题"
    r"|这[么样]|那[么样]|[你我都还有过些定到哪啥请出来下]"
)
# Without one of these, the same words are a topic: "how do we resume a session?"
_PAST = (
    r"\b(?:did|was|were|ha[sv]e?|last|latest|recent|previous\w*|earlier|past|far|history|any|me|my|decided|waiting"
    r"|pending|assum\w+|questions)\b|[了过刚待等]|之前|以前|[上前]一?[次回]|当[时初]|历史|假设|定的|到哪"
)
_LONGEST = 100
_FEWEST_WORDS = 3  # fewer are keywords, as in `recall "session"`


class Wish(NamedTuple):
    """The newest entries that answer such a question."""

    states: tuple[State, ...] = ()
    period: periods.Period | None = None
    is_about_work: bool = False  # so the last session leads


def wish_in(text: str) -> Wish | None:
    """None if the question has a topic."""
    if len(text) > _LONGEST or re.search(r"(?i)\babout \w|关于", text):
        return None
    period = periods.named_in(text, date.today())
    text = terms.simplified(period.rest if period else text).lower()
    is_sentence = len(re.findall(r"[a-z]+|[^\W\da-z]{2}", text)) >= _FEWEST_WORDS
    if not ((period or (is_sentence and re.search(_PAST, text))) and has_no_topic(text)):
        return None
    if _says(_ASSUMED, text):
        return Wish((State.ASSUMED,), period)
    if _says(_WAITING, text):
        return Wish(OPEN_STATES, period)
    return Wish(
        (), period, is_about_work=_says(f"{_WORK}|do(?= |$)", text) and not _says("why|为什么|为啥", text)
    )


def has_no_topic(text: str) -> bool:
    words = re.findall(r"[a-z\d]+|[^\Wa-z\d]+", terms.simplified(text).lower())
    rest = (word for word in words if word not in question.STOP_WORDS and word not in question.ASKING_WORDS)
    known = f"{_ASSUMED}|{_WAITING}|{question.ASKING_PHRASES}|{_WORK}|{_FRAME}"
    return all(re.fullmatch(known, word) if word.isascii() else not re.sub(known, "", word) for word in rest)


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(f"(?<![a-z])(?:{pattern})", text))
