"""A question as people ask it, reduced to the terms that say what it is about."""

import re
from typing import NamedTuple

from whyso.search import terms

_STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be because been before being but by can could did do
    does doing for from had has have he her him his how i if in instead into is it its just me my no not of on
    or our s she should so still t than that the their them then there these they this those to us was we were
    what when where whether which while who whom why will with would you your""".split()
)
# Words that ask for a decision without naming its subject.
_ASKING_WORDS = frozenset("decide decided decision choose chose reason reasoning".split())
_ASKING_PHRASES = (
    "之前|以前|当时|当初|上次|为什么|为啥|怎么定的|怎么样|怎么|怎样|如何|什么|哪个|哪些|哪天|是不是|是否|有没有|要不要"
    "|能不能|我们|咱们|来着|说过|[的了吗呢吧啊是]"
)


class Question(NamedTuple):
    words: list[str]
    han: list[str]


def parse(text: str) -> Question:
    words, han = terms.by_script(text)
    spoken = re.findall(r"[^\W_]+", words)
    subject_han = re.sub(_ASKING_PHRASES, " ", han) if han else ""
    meaningful = [word for word in spoken if word.lower() not in _STOP_WORDS]
    subject = [word for word in meaningful if word.lower() not in _ASKING_WORDS]
    if not subject and not subject_han.strip():
        subject, subject_han = meaningful or spoken, han
    analyzers = terms.analyzers()
    return Question(
        list(dict.fromkeys(analyzers["words"].analyze(" ".join(subject)))),
        list(dict.fromkeys(gram for gram in analyzers["han"].analyze(subject_han) if " " not in gram)),
    )
