name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Allow the namespaces that the soak and the clients run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - if: github.event_name == 'pull_request'
        uses: ./

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
        dependencies: [locked]
        include:
          - { os: ubuntu-latest, python: "3.13", dependencies: newest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the Markdown formatters
        shell: bash
        run: tr -d '\r' <tests/formatters.txt | xargs npm install --global --ignore-scripts
      - run: python -m venv .venv
      - shell: bash
        run: |
          source .venv/*/activate
          python -m pip install --upgrade pip
          if [ "${{ matrix.dependencies }}" = locked ]; then
            python -m pip install --requirement requirements.lock --editable .
          else
            python -m pip install --group dev --editable ".[semantic]"
          fi
          # Only the Linux images have a browser on the PATH, which the tests insist on under CI.
          [ "$RUNNER_OS" = Linux ] || unset CI
          python -m pytest --numprocesses auto
