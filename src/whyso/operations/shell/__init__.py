"""What a shell command would do, judged from its text. Nothing here runs it."""
