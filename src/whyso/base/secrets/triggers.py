"""Where in a text a rule is worth trying.

Words such as "key" are everywhere, so each has a gate: a small pattern for what must follow it. Words and
gates work on lower-cased UTF-8, which is several times quicker to make than a lower-cased `str`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from whyso.base.secrets import shapes

_WORDS_BY_KIND = {
    "password": "password passwd passphrase passcode pass pwd pw psk pin mnemonic phrase "
    "密码 密碼 口令 助记词 助記詞",
    "secret": "secret 密钥 密鑰 秘钥 秘鑰 金鑰 私钥 私鑰 授权码 授權碼",
    "token": "token bearer 令牌 權杖",
    "api-key": "key",
    "cookie": "cookie sess sid",
    "credential": "cred auth login 凭证 憑證 凭据 憑據 账号 帐号 帳號 賬號 账密 登录 登入",
}
LABELS = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}
LABELS |= {"log in": "credential", "logged in": "credential", "sign in": "credential"}
# "Use X as the key" and 用 X 作为密钥 have their value in front.
LABELS |= dict.fromkeys((" as the ", " as our ", " is the ", " is our ", " for the ", "作为", "作為"), "")
_WORDS = (*shapes.BY_TRIGGER, *LABELS)
_NEEDLES = [word.encode() for word in _WORDS]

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
_OWN_GATES = {
    "://": rb"[^\s/:]{0,99}+:[^\s@]{1,200}+@",
    "pass": rb"""["'*` ]{0,3}+(?:[=:]|is |\xef\xbc\x9a|[!-/:-~]{0,30}+[0-9])""",
    "pw": rb"""["'*` ]{0,3}+(?:[=:]|is |\xef\xbc\x9a)""",
    "pin": rb"[^a-z\n][^\n0-9]{0,24}+[0-9]{4}",
    "phrase": rb".{0,24}?(?:[a-z]{3,8} ){11}",
    "sess": rb"[a-z_]{0,8}+=[!-~]{12}",
    "sid": rb"=[!-~]{12}",
}
_LABEL_FOLLOWS = "[^\n.,]{0,30}?(?:pass[wpc]|key|token|secret|密|口令|令牌)".encode()
_GATES_BY_KIND = {"password": _PASSWORD_FOLLOWS, "": _LABEL_FOLLOWS}

# Importing the automaton costs as much as searching this many bytes word by word.
_AUTOMATON_PAYS_AFTER = 48 * 1024
_bytes_searched = 0


def scan(text: str) -> Iterator[tuple[int, str]]:
    """Each trigger word that passes its gate, with its position in `text`, from left to right."""
    data = text.encode(errors="surrogatepass").lower()
    passed = [
        (start, number)
        for number, start, end in _occurrences(data)
        if (_gates[number] or _open_gate(number))(data, end)
    ]
    offset = position = 0
    for start, number in sorted(passed):
        position += len(data[offset:start].decode(errors="surrogatepass"))
        offset = start
        yield position, _WORDS[number]


_Gate = Callable[[bytes, int], object]
_gates: list[_Gate | None] = [None] * len(_WORDS)


def _open_gate(number: int) -> _Gate:
    word = _WORDS[number]
    usual = _GATES_BY_KIND.get(LABELS[word], _VALUE_FOLLOWS) if word in LABELS else b""
    gate = _gates[number] = re.compile(_OWN_GATES.get(word, usual)).match
    return gate


def _occurrences(data: bytes) -> list[tuple[int, int, int]]:
    """(number of the word, start, end) for every trigger word, overlapping ones too."""
    global _bytes_searched
    _bytes_searched += len(data) + 100  # even an empty text takes a turn through the words
    if _bytes_searched > _AUTOMATON_PAYS_AFTER:
        return _automaton()(data)
    found = []
    for number, needle in enumerate(_NEEDLES):
        start = data.find(needle)
        while start >= 0:
            found.append((number, start, start + len(needle)))
            start = data.find(needle, start + 1)
    return found


@cache
def _automaton() -> Callable[[bytes], list[tuple[int, int, int]]]:
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    automaton = BytesAhoCorasick(_NEEDLES, implementation=Implementation.DFA)
    return lambda data: automaton.find_matches_as_indexes(data, overlapping=True)
