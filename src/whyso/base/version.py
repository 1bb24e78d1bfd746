"""The release's number, for every layer and for the build."""

VERSION = "0.2.0"
