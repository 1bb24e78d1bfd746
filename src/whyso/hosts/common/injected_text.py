"""Taking out of a message the tagged blocks that hosts, hooks and whyso itself put there."""

import re

_SHARED_TAGS = r"whyso-[\w-]{1,40}|system[-_]reminder|hook_context"


def opening(tags: str) -> str:
    return rf"<({'|'.join(filter(None, [_SHARED_TAGS, tags]))})(?: [^<>\n]{{0,300}})?>"


def without_blocks(text: str, opening: str) -> str:
    """Drop each block whose tag matches `opening`. One in mid-line that never closes is just a word."""
    if "<" not in text:
        return text
    pattern = re.compile(opening)
    kept, done, position, never_closed = [], 0, 0, set[str]()
    while tag := pattern.search(text, position):
        closing = f"</{tag[1]}>"
        end = -1 if closing in never_closed or len(never_closed) > 50 else text.find(closing, tag.end())
        if end >= 0 or text[tag.start() - 1 : tag.start()] in ("", "\n"):
            kept.append(text[done : tag.start()])
            done = position = end + len(closing) if end >= 0 else len(text)
        else:
            never_closed.add(closing)
            position = tag.end()
    return "".join([*kept, text[done:]])


def spoken(text: str, *, by_user: bool) -> str:
    """`hosts.turns` has done this already."""
    return text
