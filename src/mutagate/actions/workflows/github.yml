name: mutagate
on:
  pull_request:
  merge_group:
  push:
    branches: [DEFAULT_BRANCH]
permissions:
  contents: read
concurrency:
  group: mutagate-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
env:
  # What pip installs mutagate from. A pull request from a fork gets no variables, and uses the text after `||`.
  MUTAGATE_SOURCE: ${{ vars.MUTAGATE_SOURCE || 'INSTALLED_FROM' }}
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - run: mutagate lint
      - uses: actions/cache/restore@v4
        with:
          path: build/mutagate/cache
          key: mutagate-verdicts-${{ github.sha }}
          restore-keys: mutagate-verdicts-
      - id: plan
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        run: |
          mkdir -p build/mutagate/cache
          echo '*' > build/mutagate/.gitignore
          mutagate plan ${BASE:+--since "$BASE"} --format json > build/mutagate/plan.json
          echo "shards=$(jq -c '[range(1; .shards + 1)]' build/mutagate/plan.json)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: mutagate-plan
          include-hidden-files: true
          path: |
            build/mutagate/.gitignore
            build/mutagate/plan.json
            build/mutagate/cache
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
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - uses: actions/setup-go@v5  # for go gremlins
        with: {go-version: stable, cache: false}  # for go gremlins
      - run: go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0  # for gremlins
      - uses: actions/setup-node@v4  # for strykerjs
        with: {node-version: 22}  # for strykerjs
      - run: corepack enable  # for strykerjs
      - uses: actions/setup-dotnet@v4  # for stryker-net
        with: {dotnet-version: 10.0.x}  # for stryker-net
      - run: dotnet tool install --global dotnet-stryker  # for stryker-net
      - run: cargo install --locked cargo-mutants --version 27.1.0  # for cargo-mutants
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - uses: actions/cache@v4
        with:
          path: |
            build/mutagate/envs
            build/mutagate/python-mutants  # for mutmut
            ~/.cache/mutagate
            ~/.cache/go-build  # for go gremlins
          key: mutagate-builds-${{ github.sha }}
          restore-keys: mutagate-builds-
      - uses: actions/download-artifact@v4
        with: {name: mutagate-plan, path: build/mutagate}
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
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "${MUTAGATE_SOURCE:?set it at the top of this workflow}"
      - uses: actions/download-artifact@v4
        with: {name: mutagate-plan, path: build/mutagate}
      - uses: actions/download-artifact@v4
        with:
          pattern: mutagate-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - run: mutagate merge "$RUNNER_TEMP"/shards/*.json
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: build/mutagate/cache
          key: mutagate-verdicts-${{ github.sha }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutagate-report
          path: build/mutagate/*/report.*
