"""What every other layer stands on: entries, files, locks, secrets and settings."""
