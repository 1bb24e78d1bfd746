"""Where in a text a rule is worth trying.

Words such as "key" are everywhere, so each has a gate: a small pattern for what must follow it. Words and
gates work on lower-cased UTF-8, which is several times quicker to make than a lower-cased `str`.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

from whyso.base.secrets import shapes

_WORDS_BY_KIND = {
    "password": "password passwd passphrase passcode pass pwd pw psk pin mnemonic phrase "
    "密码 密碼 口令 助记词 助記詞 passwort kennwort contraseña senha ароль パスワード 비밀번호",
    "secret": "secret 密钥 密鑰 秘钥 秘鑰 金鑰 私钥 私鑰 授权码 授權碼",
    "token": "token bearer 令牌 權杖",
    "api-key": "key",
    "cookie": "cookie sess sid",
    "credential": "cred auth login 凭证 憑證 凭据 憑據 账号 帐号 帳號 賬號 账密 登录 登入",
}
LABELS = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}
LABELS |= {
    "mot de passe": "password",
    "log in": "credential",
    "logged in": "credential",
    "sign in": "credential",
}
# "Use X as the key" and 用 X 作为密钥 have their value in front.
LABELS |= dict.fromkeys((" as the ", " as our ", " is the ", " is our ", " for the ", "作为", "作為"), "")

# After a label that is the subject of its line, and whose value may come later: "the password for staging?"
CLOSES_ITS_PHRASE = (
    rb"""(?:(?<=cred)ential)?s?(?: (?:for|of|on|to|in|do|does|did|should|will|is|was|be)\b[^\n.?|]{0,60}+|"""
    rb"""(?:\xe6\x98\xaf|\xe7\x94\xa8|\xe4\xb8\xba|\xe5\xa6\x82)[\x80-\xff]{0,12}+|"""  # 是, 用, 为 or 如下
    rb""" \([^\n()]{1,40}+\))?(?:(?<=below)\.)?"""
    rb"""(?:["'`*_ )\]]|</\w++>){0,4}+(?:[?|]|\xef\xbc\x9f|(?:[:,{]|\xef\xbc\x9a)?[*_ \r]{0,4}+\n)"""
)
# An assignment, or soon a run that mixes letters and digits or is longer than words are.
_VALUE_FOLLOWS = (
    rb"""(?![a-z]{12})(?:[a-z_]{0,12}+["'*`\] \\]{0,4}+(?:[=:>]|\xef\xbc\x9a)"""
    rb"|(?>[!-/:-~]{0,19}(?:[^!-~\n]{1,36}+[!-/:-~]{0,19}+){0,8})(?:[!-~]{7}|(?<=[!-~]{4})[!-~]|[0-9]{4}))"
)
# A password may also be a plain word or a short number.
_PASSWORD_FOLLOWS = (
    _VALUE_FOLLOWS
    + rb"""|[^\n.,]{0,60}?(?: is| was| to| be|[\x80-\xff]|[|"'`:])\s{0,9}[!-~]{3}|(?<=-password)"""
)
_SHORT_LABEL_GATE = rb"""["'*` ]{0,3}+(?:[=:]|is |\xef\xbc\x9a|[!-/:-~]{0,30}+[0-9])"""
_OWN_GATES = {
    "://": rb"[^\s/:]{0,99}+:[^\s@]{1,200}+@",
    "s://": rb"[\w-]{20}",
    "pass": _SHORT_LABEL_GATE,
    "pw": _SHORT_LABEL_GATE,
    "pin": rb"[^a-z\n][^\n0-9]{0,24}+[0-9]{4}",
    "phrase": rb".{0,24}?(?:[a-z]{3,8} ){11}",
    "sess": rb"[a-z_]{0,8}+=[!-~]{12}",
    "sid": rb"=[!-~]{12}",
}
_LABEL_FOLLOWS = "[^\n.,]{0,30}?(?:pass[wpc]|key|token|secret|密|口令|令牌)".encode()
_GATES_BY_KIND = {"password": _PASSWORD_FOLLOWS, "": _LABEL_FOLLOWS}

# Most words are the prefixes of vendors' tokens. They count only in a long run of a token's characters, and
# text has few of those.
_TOKEN_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_+/=.-"
_AS_RUNS = bytes(ord("x" if byte in _TOKEN_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = b"x" * 14 + b"x*"
_PREFIXES = {
    word.encode(): word for word in shapes.OF_LONG_VALUES if not word.encode().strip(_TOKEN_CHARACTERS)
}
# For the other words: `re` finds one fixed byte twenty times as fast as any of a set. So they are grouped by
# the first of these bytes that they hold, and each group is looked for in a pass of its own.
_ANCHORS = b"kq:$wgpbuchds"
_GROUPS: dict[bytes, list[tuple[str, bytes, int]]] = {}
for _word in (*shapes.BY_TRIGGER, *LABELS):
    if (_needle := _word.encode()) not in _PREFIXES:
        _offset = next((_needle.index(byte) for byte in _ANCHORS if byte in _needle), 0)
        _GROUPS.setdefault(_needle[_offset : _offset + 1], []).append((_word, _needle, _offset))


def scan(text: str) -> Iterator[tuple[int, str]]:
    """Each trigger word that passes its gate, with its position in `text`, from left to right."""
    data = text.encode(errors="surrogatepass").lower()
    done = position = 0
    for start, word in sorted([*_prefixes_in(data), *_words_in(data)]):
        position += len(data[done:start].decode(errors="surrogatepass"))
        done = start
        yield position, word


def _prefixes_in(data: bytes) -> Iterator[tuple[int, str]]:
    spans = [run.span() for run in re.finditer(_LONG_RUN, data.translate(_AS_RUNS))]
    if not spans:
        return
    pieces = [data[start:end] for start, end in spans]
    runs, distinct = b" ".join(pieces), b" ".join(set(pieces))
    ends = list(accumulate(len(piece) + 1 for piece in pieces))
    for prefix, word in _PREFIXES.items():
        at = runs.find(prefix) if prefix in distinct else -1
        while at >= 0:
            run = bisect_right(ends, at)
            yield spans[run][1] + 1 - ends[run] + at, word
            at = runs.find(prefix, at + 1)


def _words_in(data: bytes) -> list[tuple[int, str]]:
    return [
        (at - offset, word)
        for anchor, group in _GROUPS.items()
        if anchor in data
        for at in map(re.Match.start, _group_pattern(anchor).finditer(data))
        for word, needle, offset in group
        if data.startswith(needle, at - offset) and _gate(word)(data, at - offset + len(needle))
    ]


@cache
def _group_pattern(anchor: bytes) -> re.Pattern[bytes]:
    """Matches the anchor alone, so that words may overlap."""
    words = (
        re.escape(needle[at + 1 :]) + (b"(?<=%b)" % re.escape(needle) if at else b"")
        for _, needle, at in _GROUPS[anchor]
    )
    return re.compile(b"%b(?=%b)" % (re.escape(anchor), b"|".join(words)))


@cache
def _gate(word: str) -> Callable[[bytes, int], object]:
    usual = _GATES_BY_KIND.get(LABELS[word], _VALUE_FOLLOWS) if word in LABELS else b""
    pattern = _OWN_GATES.get(word, usual)
    return re.compile(pattern + b"|" + CLOSES_ITS_PHRASE if LABELS.get(word) else pattern).match
