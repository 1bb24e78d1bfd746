"""Comparing short phrases, in English and Chinese, without loading the search engine."""

import re
from collections.abc import Iterable
from itertools import islice

_PIECE = r"[a-z]+|\d+|[^\x00-\u303f\ufe00-\uffff]+|[^\W\d_]+"
_MANY = 5
_ENDINGS = ("ing", "ed", "es", "s", "e")
_FILLERS = """
a an the and or of to in on at by for from with without as is are be it its our own any all each every per
via use using keep add just only this that these those new more than into over when option approach
them they one we you
"""
# Values and everyday words. They answer one question, and name nothing outside it.
_ORDINARY = """
yes no none null nil true false on off both neither either other same default custom auto manual always
never now later today daily weekly monthly yearly hourly second minute hour day week month year ms min red
green blue yellow orange purple black white grey gray dark light small medium large big short long high low
fast slow left right top bottom first last one two three half full empty public private local remote global
internal external shared single multiple simple strict optional required automatic manually inline separate
allow deny enable disable accept reject delete remove drop skip ignore wait retry fail warn error log stop
start create update replace merge split move copy read write open close run build test check fix leave
nothing do file folder path name type id key value data text string list map set config setting user client
server app api url cli ui code result state status index table field version mode option source target input
output
async await return class import function const self
"""
_ORDINARY_HAN = """
是的 不是 可以 不行 允许 禁止 保留 删除 启用 禁用 开启 关闭 忽略 跳过 重试 手动 自动 默认 本地 远程 每天
每周 每月 分钟 小时 红色 绿色 蓝色 黑色 白色 使用 采用 方案 文件 数据 配置 系统 功能 当前 所有 一个
"""


def terms_of(text: str) -> list[str]:
    """Stems and numbers, and each pair of Chinese characters, in order."""
    terms: list[str] = []
    for piece in re.findall(_PIECE, text.lower()):
        if piece[0] < "\u3040":
            terms.append(_stem(piece))
        else:
            terms += [piece[at : at + 2] for at in range(max(len(piece) - 1, 1))]
    return terms


def content_of(text: str) -> set[str]:
    """The terms that carry meaning."""
    return set(terms_of(text)) - _FILLER_TERMS


def spelled(text: str) -> str:
    """A form in which one phrase contains another whatever their case, endings and punctuation."""
    return f" {' '.join(terms_of(text))} "


def is_in_many(name: str, texts: Iterable[str]) -> bool:
    """A name that many decisions use is part of the project, whatever one sentence says against it."""
    return len([*islice((text for text in texts if f" {name} " in spelled(text)), _MANY)]) == _MANY


def is_ordinary(term: str) -> bool:
    return len(term) < 2 or term.isdigit() or term in _ORDINARY_TERMS


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) > 3 and not word.endswith(("ss", "is", "js")):
            return word[: -len(ending)]
    return word.removesuffix("s") if len(word) == 4 and word[2] not in "si" else word


_FILLER_TERMS = frozenset(map(_stem, _FILLERS.split()))
_ORDINARY_TERMS = _FILLER_TERMS | {*map(_stem, _ORDINARY.split()), *_ORDINARY_HAN.split()}
