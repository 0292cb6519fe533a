# Copy to .github/workflows/. It measures the default branch every night, keeps the results on the
# runner, and fails while a regression of the last ten nights still holds.
name: Nightly benchmarks

on:
  schedule:
    - cron: "23 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # The Git URL of benchgraph's source, and a tag or a full commit hash in it.
  # Pin it, so that a change of the tool never looks like a change of the database.
  BENCHGRAPH_SOURCE: ${{ vars.BENCHGRAPH_SOURCE }}
  BENCHGRAPH_REF: ${{ vars.BENCHGRAPH_REF }}
  # Your own build: a command to run in the checkout, and the server that it leaves there.
  BUILD_COMMAND: ./build.sh
  SERVER: build/memgraph
  SELECTOR: social/small/basic/*

jobs:
  nightly:
    runs-on: [self-hosted, linux]
    timeout-minutes: 360
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install benchgraph
        run: |
          : "${BENCHGRAPH_SOURCE:?set this variable of the repository}" "${BENCHGRAPH_REF:?set this variable of the repository}"
          cd "$(mktemp -d -p "$RUNNER_TEMP")"
          git init -q
          git fetch -q --depth 1 "$BENCHGRAPH_SOURCE" "$BENCHGRAPH_REF"
          git checkout -q FETCH_HEAD
          go install ./cmd/benchgraph
      - name: Build
        run: bash -c "$BUILD_COMMAND"

      - name: Measure
        id: measure
        run: |
          history="$HOME/benchgraph-history/$GITHUB_REPOSITORY"
          mkdir -p "$history"
          # The counts of earlier nights keep writes comparable.
          counts=()
          if compgen -G "$history/*.json" > /dev/null; then counts=(--counts-from "$history"); fi
          benchgraph run --vendor-binary "$SERVER" --num-workers-for-benchmark 6 --repeat 3 "${counts[@]}" \
            --output "$history" --report tonight.html "$SELECTOR"

      - name: Find change points
        if: ${{ !cancelled() && steps.measure.outcome != 'skipped' }}
        run: |
          benchgraph history "$HOME/benchgraph-history/$GITHUB_REPOSITORY" --fail-recent 10 \
            -o - -o history.md -o history.html

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('history.md') != '' }}
        run: cat history.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmark-reports
          path: |
            tonight.html
            history.html
