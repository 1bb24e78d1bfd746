"""Sizes past which input is refused, all far above real use. `docs/limits.md` states them."""

KB = 1024
MB = 1024 * KB

QUERY_CHARACTERS = 10_000
WRITTEN_ENTRY_CHARACTERS = 100_000
# A line, or a stretch of a file, is what a reader must hold at once.
LINE_BYTES = 1 * MB
STRETCH_BYTES = 32 * MB
FILE_BYTES = 256 * MB
BLOCKS_IN_A_STRETCH = 200_000  # headings, rows, bullets and fences
LINKS_IN_A_STRETCH = 100_000
SETTINGS_BYTES = 1 * MB
HOOK_INPUT_BYTES = 64 * MB
