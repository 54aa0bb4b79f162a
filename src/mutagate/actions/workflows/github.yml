name: mutagate
on:
  pull_request:
  merge_group:
  push:
    branches: [DEFAULT_BRANCH]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: mutagate-${{ github.event_name }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
env:
  # What pip installs mutagate from. A pull request from a fork gets no variables, and uses the text after `||`.
  MUTAGATE_SOURCE: ${{ vars.MUTAGATE_SOURCE || 'INSTALLED_FROM' }}
  # Such a run tests every mutant anew, and fills the store for the others, which judge only their own changes.
  FULL_RUN: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
defaults:  # for subfolder
  run: {working-directory: "PREFIX/"}  # for subfolder
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false, submodules: recursive}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - run: mutagate lint
      - uses: actions/cache/restore@v4
        if: ${{ env.FULL_RUN != 'true' }}
        with:
          path: PREFIX/build/mutagate/cache
          key: mutagate-verdicts-${{ github.sha }}
          restore-keys: mutagate-verdicts-
      - id: plan
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        run: |
          mkdir -p build/mutagate/cache
          echo '*' > build/mutagate/.gitignore
          base=
          if [ "$FULL_RUN" != true ]; then
            # After a forced push, the commit from before it may be gone.
            base=$(git rev-parse --quiet --verify "$BASE^{commit}" || git rev-parse --quiet --verify HEAD^ || true)
          fi
          mutagate plan ${base:+--since "$base"} --format json > build/mutagate/plan.json
          echo "shards=$(jq -c '[range(1; .shards + 1)]' build/mutagate/plan.json)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: mutagate-plan
          include-hidden-files: true
          path: |
            PREFIX/build/mutagate/.gitignore
            PREFIX/build/mutagate/plan.json
            PREFIX/build/mutagate/cache
  shard:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false, submodules: recursive}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - uses: actions/setup-go@v5  # for go gremlins
        with: {go-version: stable, cache: false}  # for go gremlins
      - run: go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0  # for gremlins
      - uses: actions/setup-node@v4  # for strykerjs
        with: {node-version: NODE_VERSION}  # for strykerjs
      - run: corepack enable  # for strykerjs
      - uses: actions/setup-dotnet@v4  # for stryker-net
        with: {dotnet-version: 10.0.x}  # for stryker-net
      - run: dotnet tool install --global dotnet-stryker  # for stryker-net
      - run: cargo install --locked cargo-mutants --version 27.1.0  # for cargo-mutants
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - uses: actions/cache@v4
        with:
          path: |
            PREFIX/build/mutagate/envs
            PREFIX/build/mutagate/python-mutants  # for mutmut
            ~/.cache/mutagate
            ~/.cache/go-build  # for go gremlins
          key: mutagate-builds-${{ github.sha }}
          restore-keys: mutagate-builds-
      - uses: actions/download-artifact@v4
        with: {name: mutagate-plan, path: PREFIX/build/mutagate}
      - name: Test this shard
        # The verdict, and the annotations, are the merge job's. It refuses a shard that is missing or broken.
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          GITHUB_ACTIONS=false mutagate run --plan build/mutagate/plan.json --shard "$SHARD/$SHARDS" --max-time 6600 \
            --format json > "$RUNNER_TEMP/shard-$SHARD.json" || test -s "$RUNNER_TEMP/shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        with:
          name: mutagate-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false, submodules: recursive}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - uses: actions/download-artifact@v4
        with: {name: mutagate-plan, path: PREFIX/build/mutagate}
      - uses: actions/download-artifact@v4
        with:
          pattern: mutagate-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Judge
        # A full run judges old code too, so it only reports until `mutagate baseline` has recorded debt.
        env:
          FULL_RUN_FAILS: ${{ vars.MUTAGATE_FULL_RUN_FAILS }}
        run: |
          status=0
          mutagate merge "$RUNNER_TEMP"/shards/*.json || status=$?
          if [ "$status" = 1 ] && [ "$FULL_RUN" = true ] && [ -z "$FULL_RUN_FAILS" ]; then
            [ -n "$(git log -1 --format=%h -S'kind: "debt"' -- allowlists)" ] || status=0
          fi
          exit "$status"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: PREFIX/build/mutagate/cache
          key: mutagate-verdicts-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutagate-report
          path: PREFIX/build/mutagate/*/report.*
