"""What a person is shown in place of a field's name."""

from whyso.base.messages import tr, translatable

_SAME = (
    *(translatable("Question"), translatable("Chosen"), translatable("Proposed"), translatable("Conclusion")),
    *(translatable("Why"), translatable("Context"), translatable("Evidence"), translatable("Risk")),
    *(translatable("Impact"), translatable("Ref"), translatable("Files"), translatable("Option")),
    *(
        translatable("Overrules"),
        translatable("Related"),
        translatable("Ruled out"),
        translatable("Ruled by"),
    ),
    *(translatable("Conflicts with"), translatable("Reopened by"), translatable("Amended by")),
    *(translatable("May change"), translatable("May be changed by"), translatable("Later")),
    *(
        translatable("Promoted to"),
        translatable("Stale"),
        translatable("Makes stale"),
        translatable("Rests on"),
    ),
    *(translatable("Background"), translatable("Key decisions"), translatable("Next steps")),
    *(translatable("Future rules"), translatable("Source"), translatable("Tags"), translatable("Status")),
    *(
        translatable("Branch"),
        translatable("Repository"),
        translatable("Forbidden"),
        translatable("Other options"),
        translatable("Retracted"),
    ),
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
