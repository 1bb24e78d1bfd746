"""What a question asks of the layers, apart from its subject."""

import re

_EXACT_WORDS = (
    r"(?i)原[话話]|完整(?:的)?(?:过程|過程|会话|會話|对话|對話)|逐字|\bverbatim\b|\bword for word\b"
    r"|\bwhat exactly did (?:i|we|you) say\b"
    r"|\bexact (?:words|wording)\b|\b(?:full|whole|complete) (?:conversation|transcript)\b"
)
_JUST_NOW = (
    r"(?i)\bwhat (?:were we|was i|were you|did we|did you|did i) "
    r"(?:just (?:do|talk|work|discuss|say)|doing|working on|talking about)"
    r"|\bwhere (?:were we|did we leave off)\b"
    r"|(?:刚才|刚刚|剛才|剛剛).{0,4}(?:做|干|幹|聊|说|說|讨论|討論|忙)[了的到]?(?:什么|什麼|啥|嘛|哪)|(?:做|聊|说|說)到哪"
)
_WHEN = r"(?i)哪一?天|什[么麼]时候|什麼時候|\b(?:when|day|date) (?:did|was|were)\b"
# Looked for first, to spare compiling the patterns.
_SIGNS = (
    "原",
    "完整",
    "逐字",
    "刚",
    "剛",
    "哪",
    "候",
    "when",
    "day",
    "date",
    "verbatim",
    "exactly",
    "word",
    "conversation",
    "transcript",
)
_VERBS = ("just", "doing", "working", "talking", "were we", "leave off")


def exact_words_subject(query: str) -> str | None:
    """What exact words are wanted about; None if the question does not ask for any."""
    if not _may_ask(query) or not re.search(_EXACT_WORDS, query):
        return None
    return re.sub(_EXACT_WORDS, " ", query).strip()


def is_about_just_now(query: str) -> bool:
    return _may_ask(query) and bool(re.search(_JUST_NOW, query))


def is_about_when(query: str) -> bool:
    return _may_ask(query) and bool(re.search(_WHEN, query))


def _may_ask(query: str) -> bool:
    lowered = query.lower()
    return any(sign in lowered for sign in _SIGNS + _VERBS)
