name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
    - uses: actions/checkout@v5
      with:
        fetch-depth: 0 # The compatibility tests build the first release.
    - uses: mamba-org/setup-micromamba@v2
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        cache-dependency-path: "**/go.sum"
    - uses: actions/cache@v4
      with:
        path: ~/.cache/zoperator
        key: tools-${{ hashFiles('hack/tools/*/go.mod', 'hack/toolbox/*.go') }}
        restore-keys: tools-
    - run: .ci/run
