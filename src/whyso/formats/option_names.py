"""The library, service or technique that an option names, as against its value or its description."""

import re

from whyso.formats import phrases

LABEL = r"(?i)^\W*(?:(?:option|alternative|方案)\s?(\w{1,2})\b|\(?([a-e1-9])[.)])[\s.:：)*—–-]*"
_REASON = r"\s[—–-]\s|[:：](?=\s|[^\x00-\x7f])|\s?[(（]|[,，;；。]|\.\s|\s(?:because|since)\s"
# A word with a capital, a digit or an inner dot or underscore.
_SPECIAL = r"(?:[A-Z]\w*(?:\.\w+)*|[a-z]+(?:[A-Z\d]|[._]\w|-\d)[\w.]*)"
# Code, or a run of such words. It is the whole of its phrase: "Redis cluster" does not name Redis.
_NAME = (
    rf"(?:`([^`]{{2,60}})`(?: [a-z]+$)?|(?<![\w./-])({_SPECIAL}(?: {_SPECIAL}| \d[\d.]*)*))"
    r"(?=$|\s?[/+&、与和或]| (?:and|or|for|with|as|via|in|on|to)\b)"
)
_LEAD_IN = r"(?i)^(?:(?:an?|the|use|using|adopt)\s+|使用|采用|改用|用)+\s*"
_SEPARATOR = r"\s*[/+、]\s*|\s(?:and|or)\s"


def subject_of(option: str) -> str:
    """An option without its label and its reason."""
    bare = re.sub(LABEL, "", option).strip("*_ ")
    code_masked = re.sub(r"`[^`]*`", lambda code: "x" * len(code[0]), bare)
    found = re.compile(_REASON).search(code_masked, 1)
    return (bare[: found.start()] if found else bare).rstrip(". ")


def names_in(option: str, *, is_listed: bool, is_option: bool) -> list[str]:
    """As `phrases.spelled` gives them. A plain word is a name only where it is given as an option."""
    subject = subject_of(option)
    bare = re.sub(_LEAD_IN, "", subject)
    found = [
        each[1] or each[2]
        for each in re.finditer(_NAME, bare, re.ASCII)
        # "Store in cookies" opens with a capital, and "Redis for sessions" with a name.
        if each.start() or not (each[0].istitle() and re.match(" (?:in|on|to) ", bare[each.end() :]))
    ]
    # "Asymmetric (RS256) signing"
    found += re.findall(rf"^ ?\(({_SPECIAL})\) \w", option.partition(subject)[2]) if subject else []
    if is_listed and len(bare.split()) <= 4 and len(bare) <= (60 if bare.isascii() else 12):
        found.append(bare)
    elif is_option and len(items := re.split(_SEPARATOR, bare)) + 2 >= len(bare.split()):
        found += [item for item in items if re.fullmatch(r"[a-z-]+(?<!ing)(?<!ed)(?<!ly)", item)]
    found += [name[:-2].rstrip(".") for name in found if name[-2:].lower() == "js" and len(name) > 4]
    return [name for name in dict.fromkeys(map(phrases.spelled, found)) if _is_distinct(name.split())]


def _is_distinct(terms: list[str]) -> bool:
    is_address = len(terms) == 4 and all(map(str.isdigit, terms))
    is_product = len(terms) == 2 and terms[0] in "sr" and terms[1].isdigit()  # S3, but not v2 or "5 m"
    is_quantity = bool(terms) and terms[0].isdigit()
    return is_address or is_product or not (is_quantity or all(map(phrases.is_ordinary, terms)))
