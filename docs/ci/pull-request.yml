# Copy to .github/workflows/. It builds a pull request and the commit that it started from,
# lets them take turns on one hosted runner, and fails on a regression or without a verdict.
# Require the check "gate".
name: Benchmark gate

on:
  # This event runs the workflow as the default branch has it, so a pull request cannot edit it.
  pull_request_target:

permissions:
  contents: read

env:
  # The Git URL of benchgraph's source, and a tag or a full commit hash in it.
  # Pin it, so that the gate changes only when you choose.
  BENCHGRAPH_SOURCE: ${{ vars.BENCHGRAPH_SOURCE }}
  BENCHGRAPH_REF: ${{ vars.BENCHGRAPH_REF }}
  # Your own build: a command to run in a checkout, and the server that it leaves there.
  BUILD_COMMAND: ./build.sh
  SERVER: build/memgraph
  SELECTOR: social/small

jobs:
  duel:
    # This event has the default branch's rights, so a fork's code must not run under it.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 180
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # With this commit as the base, the two differ by the pull request alone.
      - id: parent
        env:
          TARGET: ${{ github.event.pull_request.base.sha }}
        run: |
          commit=$(git -C head merge-base HEAD "$TARGET")
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ steps.parent.outputs.commit }}
          persist-credentials: false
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
        run: for side in base head; do (cd "$side" && bash -c "$BUILD_COMMAND"); done

      - name: Duel
        run: |
          mkdir -p "$RUNNER_TEMP/duel"
          benchgraph duel --base "base/$SERVER" --head "head/$SERVER" --budget 10m --save "$RUNNER_TEMP/duel" \
            -o - -o "$RUNNER_TEMP/duel/verdict.md" -o "$RUNNER_TEMP/duel/verdict.html" "$SELECTOR"

      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: if [ -f "$RUNNER_TEMP/duel/verdict.md" ]; then cat "$RUNNER_TEMP/duel/verdict.md" >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmark-verdict
          path: ${{ runner.temp }}/duel

  # GitHub counts a skipped job as passed, so this one always runs, and passes only after a duel that did.
  gate:
    needs: duel
    if: always()
    runs-on: ubuntu-latest
    steps:
      - env:
          DUEL: ${{ needs.duel.result }}
        run: |
          if [ "$DUEL" = skipped ]; then echo "To measure a fork's change, review it and push it to a branch of this repository."; fi
          [ "$DUEL" = success ]
