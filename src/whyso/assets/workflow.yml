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
      - name: Summarise the decisions
        if: ${{ !cancelled() }}
        run: |
          whyso handoff --base "origin/$GITHUB_BASE_REF" \
            --link-base "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA" >> "$GITHUB_STEP_SUMMARY"

  fold:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    concurrency: whyso-fold
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
          # To push to a protected branch, set either secret to one that may bypass its rules.
          token: ${{ secrets.WHYSO_TOKEN || github.token }}
          ssh-key: ${{ secrets.WHYSO_DEPLOY_KEY }}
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
          if [ "$(git rev-parse FETCH_HEAD)" != "$(git rev-parse HEAD^)" ]; then exit 0; fi
          # The branch is protected, so keep one pull request up to date instead.
          git push --force origin HEAD:refs/heads/whyso/fold
          open=$(gh pr list --head whyso/fold --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
          if [ "$open" = 0 ]; then
            gh pr create --head whyso/fold --base "$GITHUB_REF_NAME" --title 'Fold staged decisions' \
              --body 'Moves the entries of merged branches into the journal and the daily logs.'
          fi
        env:
          GH_TOKEN: ${{ secrets.WHYSO_TOKEN || github.token }}
