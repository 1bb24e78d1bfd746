"""Taking out of a message what hosts, hooks and whyso itself put there."""

import re

_BLOCK = (
    r"<(whyso-[\w-]{1,40}|system[-_]reminder|(?:local-)?command-[a-z]{1,20}|bash-(?:input|stdout|stderr)"
    r"|(?:hook|session|loaded|environment|untrusted)_context|hook_prompt|user-prompt-submit-hook"
    r"|(?:task-|subagent_)notification|ide_[a-z_]{1,20}|user_instructions|turn_aborted|state_snapshot)"
    r"(?: [^<>\n]{0,300})?>"
)
_NOT_THE_USER = ("whyso:", "Stop hook feedback:", "[Request interrupted by user", "# AGENTS.md instructions")


def spoken(text: str, *, by_user: bool) -> str:
    text = without_blocks(text, _BLOCK).strip()
    return "" if by_user and text.startswith(_NOT_THE_USER) else text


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
