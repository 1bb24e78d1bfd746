name: whyso

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  WHYSO_SOURCE: ${{ vars.WHYSO_SOURCE }}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install whyso
        run: pip install "${WHYSO_SOURCE:?Set this repository variable to the address that pip installs whyso from}"
      - name: Check the records
        run: whyso check --base "origin/$GITHUB_BASE_REF" --format github

  fold:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    concurrency: whyso-fold
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install whyso
        run: pip install "${WHYSO_SOURCE:?Set this repository variable to the address that pip installs whyso from}"
      - name: Fold staged entries
        run: |
          whyso merge
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Fold staged decisions'
          if git push origin "HEAD:$GITHUB_REF"; then exit 0; fi
          # If the branch has moved on, the run for that push folds these entries too.
          git fetch origin "$GITHUB_REF"
          test "$(git rev-parse FETCH_HEAD)" != "$(git rev-parse HEAD^)"
