"""English forms that no stemmer joins. People ask "did we build…?" of an entry that says "built"."""

from functools import cache

from whyso.index.terms import analyzers

_FAMILIES = """
begin began begun, bind bound, break broke broken, bring brought, build built, buy bought, catch caught,
choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
feel felt, find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten, freeze froze frozen,
get got gotten, give gave given, go went gone, grow grew grown, hear heard, hide hid hidden, hold held,
keep kept, know knew known, lead led, leave left, lose lost, make made, mean meant, meet met,
override overrode overridden, overwrite overwrote overwritten, pay paid, rebuild rebuilt,
rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent,
show shown,
sing sang sung, sleep slept, speak spoke spoken, spend spent, stand stood, take took taken, teach taught,
tell told, think thought, throw threw thrown, undo undid undone, win won, write wrote written,
child children, criterion criteria, person people
"""


def other_forms(stem: str) -> list[str]:
    return [form for form in _families().get(stem, ()) if form != stem]


@cache
def _families() -> dict[str, list[str]]:
    families = map(analyzers()["words"].analyze, _FAMILIES.split(","))
    return {stem: family for family in families for stem in family}
