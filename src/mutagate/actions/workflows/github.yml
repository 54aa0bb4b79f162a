name: mutagate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  MUTAGATE_SOURCE: ${{ vars.MUTAGATE_SOURCE }}
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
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
      - uses: actions/setup-dotnet@v4  # for stryker-net
        with: {dotnet-version: 10.0.x}  # for stryker-net
      - run: dotnet tool install --global dotnet-stryker  # for stryker-net
      - run: cargo install --locked cargo-mutants --version 27.1.0  # for cargo-mutants
      - run: pip install "${MUTAGATE_SOURCE:?set this repository variable}"
      - uses: actions/cache@v4
        with:
          path: |
            build/mutagate/cache
            build/mutagate/envs
            ~/.cache/mutagate
            ~/.cache/go-build  # for go gremlins
          key: mutagate-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: mutagate-${{ matrix.shard }}-
      - name: Test this shard
        # The verdict, and the annotations, are the merge job's. It refuses a shard that is missing or broken.
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          GITHUB_ACTIONS=false mutagate run --shard "$SHARD/$SHARDS" ${GITHUB_BASE_REF:+--since "origin/$GITHUB_BASE_REF"} \
            --format json > "$RUNNER_TEMP/shard-$SHARD.json" || test -s "$RUNNER_TEMP/shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        with:
          name: mutagate-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "${MUTAGATE_SOURCE:?set this repository variable}"
      - uses: actions/download-artifact@v4
        with:
          pattern: mutagate-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - run: mutagate merge "$RUNNER_TEMP"/shards/*.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mutagate-report
          path: build/mutagate/*/report.*
