"""One module for each command; `whyso.interfaces.command` says what a module provides."""
