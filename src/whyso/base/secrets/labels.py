"""Secrets known by the word that introduces them: `DB_PASSWORD=…`, "the token is …", `密码：…`.

The looser the tie between label and value, the more the value itself must look like a secret.
"""

import re
from typing import NamedTuple

from whyso.base.secrets import values
from whyso.base.secrets.triggers import LABELS
from whyso.base.text import is_han

_Span = tuple[int, int]

_REST_OF_LABEL = (
    r"(?i)(?:(?<=cred)(?:entials?|s)|(?<=password)s|[_.-]?(?:base|prod|production|staging|dev|test|old|new|"
    r"value|v?\d)(?![a-z])| code| value|值|码|碼){0,3}(?!(?<=[ -~])[a-z])"
    r"""(?: ?[(（][^\n()（）]{1,40}[)）])?(?:\\?["'`*\]”」]|__){0,4}"""
)
_ASSIGNS = r"""[ \t]{0,20}+(?:(?:: ?\w+ )?(?:=>|:=|==?)|[:：＝]|(?<! )>|\|(?= ))"""
_ENGLISH_VERB = (
    r"(?ai)(?: (?:for|of|on|to|in|at|from|we|i|you|they|that)(?: [\w@./'`-]{1,40}+){1,5}?)??"
    r"(?:(?:(?: is| was| are|'s| has been| got| (?:will|should|must) be)?(?: now| still| just| currently)?"
    r" (?:(?:(?:re)?set|changed|updated|rotated|defaults|switched) )?to"
    r"|(?: is| was| are|'s| (?:will|should|must) be| becomes| became| remains| equals| reads)"
    r"(?: now| still| just| currently| simply| literally)?)(?=[ :]):?|[:=](?= )| (?:->|=|→|—|–|-)(?= ))"
)
_CHINESE_VERB = (
    r" ?(?:已经|已經|现在|現在|目前|暂时|暫時|临时|臨時|默认|預設|统一|統一|仍然|一律|"
    r"[我已被也都就还還仍先则]){0,3}"
    r"(?:(?:修改|更改|更新|更换|更換|设置|設置|設定|设定|"
    r"重置|重設|轮换|輪換|配置|[改换換设設变變写寫定])[成为為到]"
    r"|如下|使用|[是为為用填])了?[:：]?"
)
_GAP = r"(?:\*\*(?=[ `\"'])|(?<=[:：])\*\*(?![*!-~]*\*\*)|[ \t\u3000]){0,40}"
# A value may have the next line to itself, where no entry could start.
_NEXT_LINE = r"(?m)(?:(?<=[:：])|(?<=: ))(?:[|>]-?)?(?:\r?\n[ \t]+|(?:\r?\n){1,2}```\w*\r?\n)(?=[!-~]+\r?$)"
_QUOTED = r"""(\\?["'`]|\*\*|[“‘「『])(?!\1[,) ])([ -~\xa1-\xff]{1,300}?)(?:\1|[”’」』])(?![A-Za-z0-9])"""
_BARE = r"(?:(?!\(not a|</|\[redacted|\\n|[&;,] ?[A-Za-z_]{2}[\w-]*=(?!=|\s|$))[!#-&(-_a-~\xc0-\xff])"
_RUN = r"[!#-&(-<>-_a-~]{6,300}+=*"
_CLAUSE_ENDS = r"""(?m)[`"'*]{0,2}(?:[.,;!)](?!\S)| ?[。，；）、！（|]| \(| #|[ \t\r]*$|;)"""

_SECRET_KEYS = (
    r"(?i)(?:api|secret|access|private|signing|encryption|master|licen[cs]e|app|auth|account|client|admin|"
    r"service|subscription|hmac|aes|deploy|webhook|shared|role|recovery|ssh|jwt)[ _.-]?$"
)
_HARMLESS_BEFORE = (
    r"(?i)(?:cache|public|pub|publishable|primary|foreign|partition|sort|idempotency|object|row|lookup|"
    r"dedup\w*|shard|routing|host|page|next|progress|"
    r"continuation|cursor|lock|fencing|design|s3|redis|gpg|缓存|幂等)[ _.-]?$"
    r"|devcodex:memory-session-binding [\w=. -]+$"
)
_HARMLESS_BETWEEN = (
    r"(?i)commit|hash|(?<![a-z])(?:sha\d*|ids?|uuid|rev|pr|see|named?|path|file)(?![a-z])|digest|checksum|"
    r"fingerprint|public|ssh-|branch|ticket|version|提交|哈希|指纹|摘要|公钥|编号|分支|版本|见|見|"
    r"\[redacted|[.!?] |[。！？]"
)
_STATES = r"(?: is| was| as| to| be| been|'s|^,|[是为為成了]) ?[`\"']?$"
_IS_ARGUMENT = r"""^["'], ?["']$| --\w+[ =]["']?$"""
_USER = r"(?:admin|root|guest|demo|postgres|sa)[:/](?=\w)"
_PLAIN_COOKIES = r"(?i)path|domain|expires|max-age|samesite|_ga\w*|lang\w*|locale|theme"
# No word or name is this long, so such a value is taken for a secret unread, to its end.
_LONGEST_JUDGED = 290


class _Value(NamedTuple):
    start: int
    end: int
    value: str  # the first 300 characters
    quote: str


def spans_at(text: str, position: int, word: str) -> list[tuple[int, int, str]]:
    """The values introduced by the label `word`, which starts at `position`."""
    kind, end = LABELS[word], position + len(word)
    before = text[max(0, position - 100) : position].rpartition("\n")[2]
    if not kind:
        return _in_front(text, position - len(before), position, end)
    is_inside_word = re.match("[A-Za-z]", before[-1:]) and before[-1].isupper() == text[position].isupper()
    if word in ("pass", "pw", "pin", "psk", "auth", "sid") and is_inside_word:
        return []
    if before.endswith("(not a "):
        return []
    if word in ("mnemonic", "phrase", "助记词", "助記詞"):
        seed = re.compile(r".{0,24}?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b", re.ASCII).match(text, end)
        is_seed = seed and not {"the", "and", "for", "that", "with", "are", "not"} & set(seed[1].split())
        return [(*seed.span(1), "seed-phrase")] if seed and is_seed else []
    if word in ("sess", "sid"):
        return [(*span, kind) for span in _cookies(text, position, most=1)]
    if word == "cookie" and (cookies := _cookies(text, end)):
        return [(*span, kind) for span in cookies]
    span = _tied(text, end, word, before) or _nearby(text, end, word, is_outright(word, before))
    return [(*span, kind)] if span and not is_harmless(word, before) else []


def is_harmless(word: str, before: str) -> bool:
    """Whether the words before it make the label something else, such as a cache key."""
    lead = before if "devcodex" in before else before[-14:]
    return LABELS[word] in ("api-key", "token") and bool(re.search(_HARMLESS_BEFORE, lead))


def _tied(text: str, position: int, word: str, before: str) -> _Span | None:
    """The value after `=`, `:`, "is" or 是, or straight after the label."""
    label = re.compile(_REST_OF_LABEL, re.ASCII).match(text, position, position + 99)
    if not label:
        return None
    link = _link(text, label.end())
    candidate = _value_at(text, label.end() + len(link))
    if not candidate or (link.count(" ") > 2 and re.search(_HARMLESS_BETWEEN, link)):
        return None
    if candidate.start == label.end() and label[0].isascii() and word.isascii():
        return None  # the rest of a name, as in token_v2_store
    value = candidate.value
    tie = link.strip() or ("--" if re.search(r"--[a-z-]*$", before[-30:]) else "")
    if tie and len(value) > _LONGEST_JUDGED and " " not in value and "://" not in value:
        return _whole(text, candidate)
    if word == "pin":
        is_secret = bool(tie) and value.isdigit() and len(value) >= 4
    elif word == "pass" and not before.endswith("_"):  # "second pass: cleanup", "tests pass: 1234"
        is_secret = values.is_likely_password(value)
    elif LABELS[word] != "password":
        is_secret = _is_token(candidate, tie, is_outright(word, before), LABELS[word])
    elif tie and (words := _spaced_passphrase(text, candidate)):
        return words
    else:
        is_secret = _is_password(text, candidate, tie)
    return _whole(text, candidate) if is_secret and not is_placeholder_or_reference(value) else None


def _link(text: str, position: int) -> str:
    """The sign or words that tie a label to its value; empty if there are none."""
    if assigns := re.compile(_ASSIGNS).match(text, position, position + 99):
        return assigns[0]
    is_chinese = any(map(is_han, text[position : position + 2]))
    says = re.compile(_CHINESE_VERB if is_chinese else _ENGLISH_VERB).match(text, position)
    return says[0] if says else ""


def is_outright(word: str, before: str) -> bool:
    """Whether the label can only mean a secret, as "API key" does and "key" does not."""
    if word == "key":
        return bool(re.search(_SECRET_KEYS, before[-14:]) or re.search(r"[A-Z]_$", before[-2:]))
    return LABELS[word] != "credential" or word in ("cred", "凭证", "憑證", "凭据", "憑據")


def _value_at(text: str, position: int) -> _Value | None:
    if gap := re.compile(_GAP).match(text, position):
        position = gap.end()
    if "\n" in text[position : position + 4] and (gap := re.compile(_NEXT_LINE).match(text, position)):
        position = gap.end()
    if not text[position : position + 1].isalnum() and (quoted := re.compile(_QUOTED).match(text, position)):
        return _Value(*quoted.span(2), quoted[2], quoted[1])
    bare = re.compile(rf"""["'`]?({_BARE}{{1,300}})""").match(text, position)
    if not bare or text.startswith("…", bare.end()):
        return None
    value = bare[1] if len(bare[1]) > _LONGEST_JUDGED or values.is_placeholder(bare[1]) else trimmed(bare[1])
    if value.startswith("(") and value.endswith(")"):
        return _Value(bare.start(1) + 1, bare.start(1) + len(value) - 1, value[1:-1], "")
    return _Value(bare.start(1), bare.start(1) + len(value), value, "") if value else None


def trimmed(value: str) -> str:
    """Without the punctuation and Markdown that close the sentence around it."""
    while True:
        shorter = value.rstrip(".,;:?|\\").removesuffix("**").removesuffix("-->")
        for opening, closing in ("()", "[]", "{}", "<>"):
            if shorter.endswith(closing) and shorter.count(closing) > shorter.count(opening):
                shorter = shorter[:-1]
        # "Summer2024!" ends in its own mark; a sentence adds one to a token.
        if shorter.endswith("!") and len(shorter) > 24:
            shorter = shorter[:-1]
        if shorter == value:
            return value
        value = shorter


def _whole(text: str, candidate: _Value) -> _Span:
    start, end, value, quote = candidate
    if not quote and "|" in value and "|" in text[max(0, start - 300) : start].rpartition("\n")[2]:
        return start, start + (value.index("|") or len(value))  # a table's cell ends there
    if len(value) > _LONGEST_JUDGED and (run := re.compile(r"[!#-&(-_a-~]*[A-Za-z0-9+/=]").match(text, end)):
        return start, run.end()
    return start, end


def is_placeholder_or_reference(value: str) -> bool:
    return values.is_placeholder(value) or values.is_stand_in(value) or values.is_reference(value)


def _is_password(text: str, candidate: _Value, tie: str) -> bool:
    _, end, value, quote = candidate
    if len(value) < 4 or values.is_term(value):
        return False
    if not tie and not (quote and quote in "\"'“「"):
        return values.is_likely_password(value) or (value.isdigit() and len(value) >= 6)
    if " " in value:
        return "=" in tie or not any(map(values.describes, value.split()))
    if re.search(r"[0-9!@#$%^&*+?~]", value) or values.is_random(value):
        return True
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)
    if quote not in ("", "`", "**"):
        return "=" in tie or len(words) > 2 or not any(map(values.describes, words))
    if "_" in value or (value[0].islower() and not value.islower()):
        return False  # a variable
    if len(words) > 2:
        return sum(map(values.describes, words)) <= len(words) // 4
    is_product_name = len(words) == 2 and value.isalpha() and tie != "="
    if is_product_name or tie == "|" or any(map(values.describes, words)):
        return False  # after a pipe comes a table's next heading
    return tie == "=" or (
        len(value) >= 6 and "-" not in value and bool(re.compile(_CLAUSE_ENDS).match(text, end))
    )


def _spaced_passphrase(text: str, candidate: _Value) -> _Span | None:
    if candidate.quote or not candidate.value.isalpha():
        return None
    phrase = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){3,7}").match(text, candidate.start)
    if not phrase or not re.compile(_CLAUSE_ENDS).match(text, phrase.end()):
        return None
    # "correct" opens the best-known passphrase of all.
    return None if any(map(values.describes, phrase[0].removeprefix("correct ").split())) else phrase.span()


def _is_token(candidate: _Value, tie: str, outright: bool, kind: str) -> bool:
    _, _, value, quote = candidate
    if len(value) < 8 or " " in value:
        return False
    if values.is_digest(value):
        if outright:
            return len(value) >= 16 if not tie or value.isdigit() else not values.is_term(value)
        return bool(tie) and kind == "api-key" and _is_hex_key(value)
    if values.is_random(value):
        return len(value) >= (8 if tie and outright else 12 if outright else 16) and not values.is_term(value)
    # Such as cl100k_base or gpt-4o-mini-2024-07-18.
    is_name = re.search(r"[_-][a-z]{3,}$|(?:-\w+){3}|\d[A-Z][a-z]{4,}$", value) and values.is_phrase(value)
    if not (tie and outright) or is_name or values.is_term(value):
        return False
    if re.search(r"\d{3}|[A-Za-z]\d+[A-Za-z]|\w[!@#$%^&*]|^(?:[A-Za-z]{6,}\d+|[a-z]{20,})$", value):
        return True
    is_literal = quote in ("'", '"') or (tie == "=" and not quote and value.islower() and "_" not in value)
    return is_literal and kind in ("secret", "api-key") and tie == "="


def _nearby(text: str, position: int, word: str, outright: bool) -> _Span | None:
    """A value a few words on, in the same sentence, that could be nothing but a secret."""
    if word.isascii() and re.compile(r"(?!s\b|ential)[a-z]").match(text, position):
        return None
    line = text[position : position + 400].partition("\n")[0]
    takes_passwords = LABELS[word] in ("password", "credential") and word not in ("auth", "pin", "pass")
    for run in re.finditer(_RUN, line):
        if run.start() > 70:
            break
        if run[0][1:].islower() and run[0].rstrip("=.,:").isalpha():
            continue
        start = run.end() - len(run[0].lstrip("(*:,"))
        if user := takes_passwords and re.compile(_USER).match(line, start):
            start = user.end()
        value, between = trimmed(line[start : run.end()]), line[:start]
        if not between and word.isascii():
            continue
        is_stated = outright and re.search(_STATES, between)
        if not takes_passwords:
            shortest = 16 if outright and re.search(_IS_ARGUMENT, between) else 20
            is_secret = is_lone_key(value, shortest) and (outright or not values.is_digest(value))
        elif user or is_stated or between.endswith(" / "):
            is_secret = values.is_likely_password(value)
        else:
            is_secret = values.is_strong_password(value)
        if is_secret and not is_placeholder_or_reference(value) and not values.is_named_thing(value):
            if re.search(_HARMLESS_BETWEEN, between) or line.startswith("…", run.end()):
                return None
            return _whole(text, _Value(position + start, position + start + len(value), value, ""))
    return None


def is_lone_key(value: str, shortest: int) -> bool:
    is_hash = values.is_digest(value) and not _is_hex_key(value)
    return len(value) >= shortest and values.is_random(value) and not is_hash


def _is_hex_key(value: str) -> bool:
    """Hex of a length that neither git nor SHA-256 gives."""
    return value.isalnum() and len(value) >= 20 and len(value) not in (40, 64)


def _in_front(text: str, line_start: int, position: int, end: int) -> list[tuple[int, int, str]]:
    """The value in "use X as the password" or 用 X 作为密钥."""
    front = re.compile(rf"""({_RUN})["'`”」]? ?$""").search(text, line_start, position)
    if not front:
        return []
    label = re.compile(
        r"(?i)[^\n.,，。\[]{0,30}?(?:(pass(?:word|phrase|code)|密[码碼]|口令)|"
        r"(api key|token|secret|密[钥鑰]|令牌))"
        r"(?= (?:for|in|on|to|and|when|we|from|until|key)\b|[^\w -]| ?$|[^ -~])"
    ).match(text, end)
    value = trimmed(front[1].lstrip("(*"))
    if not label or is_placeholder_or_reference(value) or values.is_named_thing(value):
        return []
    start = text.index(value, front.start())
    if label[1] and values.is_likely_password(value):
        return [(start, start + len(value), "password")]
    return [(start, start + len(value), "secret")] if is_lone_key(value, 16) else []


def _cookies(text: str, position: int, most: int = 30) -> list[_Span]:
    """The values worth stealing in a run of `name=value; name=value`."""
    pair = re.compile(r"""([\w.-]{1,60}+)=["']?([\w%+/=.:~$!@#-]{0,299}[\w+/=%-])?["']?(?:; ?)?""", re.ASCII)
    lead = re.compile(r"[^\n=.。]{0,30}?(?<![\w.-])(?=\w[\w.-]{0,60}+=)", re.ASCII).match(text, position)
    position = lead.end() if lead and most > 1 else position
    spans = []
    for _ in range(most):
        if not (match := pair.match(text, position)):
            break
        name, value = match[1], match[2] or ""
        position = match.end()
        if text.startswith("[redacted", position):
            break
        if len(value) > _LONGEST_JUDGED:
            spans.append(_whole(text, _Value(*match.span(2), value, "")))
            break
        if len(value) < 8 or re.fullmatch(_PLAIN_COOKIES, name) or is_placeholder_or_reference(value):
            continue
        # Outside a cookie header, `session_id=<UUID>` is how agents name their conversations.
        is_uuid = "-" in value and values.is_digest(value)
        is_conversation = most == 1 and name.lower() in ("session", "session_id") and is_uuid
        if not is_conversation and (not values.is_phrase(value) or re.search(r"\d{3}", value)):
            spans.append(match.span(2))
    return spans
