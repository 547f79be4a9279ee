name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # tox.ini is the only list of environments.
  list:
    runs-on: ubuntu-24.04
    outputs:
      environments: ${{ steps.list.outputs.environments }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install tox
      - id: list
        shell: bash
        run: |
          names=$(tox list --no-desc -d && tox list --no-desc -m matrix && tox list --no-desc -m sweep)
          echo "environments=$(jq --raw-input --compact-output 'split("\n")' --slurp <(printf %s "$names"))" >>"$GITHUB_OUTPUT"

  tox:
    name: ${{ matrix.environment }}
    needs: list
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        environment: ${{ fromJSON(needs.list.outputs.environments) }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: pip install tox
      - run: tox run -e "$ENVIRONMENT"
        env:
          ENVIRONMENT: ${{ matrix.environment }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: result-${{ matrix.environment }}
          path: .tox/.matrix/*.json
          include-hidden-files: true
          if-no-files-found: ignore

  # Fails if a cell is red or missing, or if no cell proved one of the legacy programs.
  table:
    needs: tox
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          pattern: result-*
          merge-multiple: true
          path: results
      - run: pip install packaging
      - run: |
          status=0
          python -m tools.matrix results || status=$?
          cat docs/matrix.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
