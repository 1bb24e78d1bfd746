name: whyso
description: Check a pull request's decision records and summarise them, or fold staged entries.
branding:
  icon: book-open
  color: blue

inputs:
  command:
    description: "`check`, or `merge` to fold staged entries in the checkout. Committing them is up to the workflow."
    default: check
  base:
    description: The branch or commit to compare with. By default, the base of the pull request, merge queue or push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  comment:
    description: "`true` also keeps the summary in one comment on the pull request. It needs `pull-requests: write`."
    default: "false"
  working-directory:
    description: The checkout, made with `fetch-depth` 0.
    default: "."

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install whyso
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      # -I keeps a venv.py or pip.py in the pull request from being run.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/whyso"
        programs="$RUNNER_TEMP/whyso/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)"
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check "$SOURCE"
        echo "WHYSO=$programs/whyso" >> "$GITHUB_ENV"
    - name: Run whyso
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
      run: |
        # The push that makes a branch has a base of all zeros.
        if [[ "$BASE" =~ ^0+$ ]]; then BASE=""; fi
        case "$COMMAND" in
          check) "$WHYSO" check --format github ${BASE:+"--base=$BASE"} ;;
          merge) "$WHYSO" merge ;;
          *) echo "::error::The input 'command' must be check or merge."; exit 2 ;;
        esac
    - name: Summarise the decisions
      if: ${{ !cancelled() && inputs.command == 'check' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GH_TOKEN: ${{ github.token }}
      run: |
        if [[ "$BASE" =~ ^0+$ ]]; then BASE=""; fi
        summary="$RUNNER_TEMP/whyso-handoff.md"
        files="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$(git rev-parse HEAD)"
        "$WHYSO" handoff ${BASE:+"--base=$BASE"} --link-base "$files" > "$summary"
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        if [ -z "$PULL_REQUEST" ]; then exit 0; fi

        mark='<!-- whyso handoff -->'
        # A comment holds 65,536 characters. The job summary has the rest.
        { echo "$mark"; awk '(size += length + 1) > 60000 { print "\n…"; exit } 1' "$summary"; } > "$summary.comment"
        issues="repos/$GITHUB_REPOSITORY/issues"
        ours=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id"
        id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | sed -n 1p) &&
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$summary.comment"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$summary.comment"
          fi || echo "::warning::Cannot comment. The job needs pull-requests: write, which a fork's never has."
