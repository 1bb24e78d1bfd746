"""The index: a disposable cache of what the files say, and ranked search over it."""
