"""Generated text for property tests."""

from hypothesis import strategies as st

from whyso.base.text import tidy

AWKWARD = [
    "\n",
    "\n\n",
    "## x",
    "```",
    "~~~",
    "**Chosen:** y",
    "- **Id:** z",
    "\\",
    "<!--",
    "-->",
    "---",
    " ",
    "=======",
    "|",
]
awkward_text = (
    st.lists(st.sampled_from(AWKWARD) | st.text(max_size=8), max_size=10).map("".join).map(tidy).filter(bool)
)
