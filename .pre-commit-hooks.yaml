- id: whyso-check
  name: whyso check
  description: Refuse a commit that edits a recorded decision, leaks a secret or breaks a link.
  entry: whyso check
  language: python
  pass_filenames: false
  # A deleted file matches no pattern, and deleting the journal is what must not pass.
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
