"""An entry's words without its template. Otherwise a question about "tags" or 规则 would match every note."""

import re
from functools import cache

_JOURNAL = r"\n\*\*(?:(?:Decided-by|Outcome|Recorded):[^\n]*|[A-Z][A-Za-z ]{1,20}:\*\*)"
_DAILY = (
    r"\n(?:meta:|  (?:type|date|topic|status|upgrade): [^\n]*|  [a-z]{2,10}:"
    r"|### (?:Upgrade candidate|候选升级)\n\w+"
    r"|### (?:Conclusion|Background|Key decisions|Rationale|Next steps|Future rules"
    r"|结论|背景|关键决策|决策理由|后续行动|未来规则)(?=\n))"
)
_SESSION = r"\n(?:- \*\*(?:时间|意图|状态)\*\*[^\n]*|\| 轮次 [^\n]*|\|[-:|]+(?=\n)|### [^\n]*)"


def content_of(text: str) -> str:
    opening = text[:300]
    if "\nmeta:\n" in opening:
        return _compiled(_DAILY).sub("\n", text)
    if "\n**Id:**" in opening:
        return _compiled(_JOURNAL).sub("\n", text)
    return _compiled(_SESSION).sub("", text) if opening.startswith("## 会话") else text


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
