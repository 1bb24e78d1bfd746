name: whyso
description: Check that a pull request keeps the decision records whole, or fold staged entries.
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
