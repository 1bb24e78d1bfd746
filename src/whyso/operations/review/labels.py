"""What a person is shown in place of a field's name."""

from whyso.base.messages import tr, translatable

_SAME = (
    translatable("Amended by"),
    translatable("Amends"),
    translatable("Background"),
    translatable("Branch"),
    translatable("Chosen"),
    translatable("Conclusion"),
    translatable("Conflicts with"),
    translatable("Context"),
    translatable("Evidence"),
    translatable("Files"),
    translatable("Forbidden"),
    translatable("Future rules"),
    translatable("Impact"),
    translatable("Key decisions"),
    translatable("Later"),
    translatable("Makes stale"),
    translatable("May be changed by"),
    translatable("May change"),
    translatable("Next steps"),
    translatable("Option"),
    translatable("Other options"),
    translatable("Overrules"),
    translatable("Promoted to"),
    translatable("Proposed"),
    translatable("Question"),
    translatable("Ref"),
    translatable("Related"),
    translatable("Reopened by"),
    translatable("Repository"),
    translatable("Rests on"),
    translatable("Retracted"),
    translatable("Risk"),
    translatable("Ruled by"),
    translatable("Ruled out"),
    translatable("Source"),
    translatable("Stale"),
    translatable("Supersedes"),
    translatable("Tags"),
    translatable("Why"),
)
_LABELS = {name: name for name in _SAME} | {
    "Options considered": translatable("Options"),
    "Original justification": translatable("First reason"),
    "Result": translatable("Outcome"),
    "Observed": translatable("Outcome"),
    "Questions": translatable("In force now"),
}


def label(field: str) -> str:
    return tr(_LABELS[field]) if field in _LABELS else field
