name: ci

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The runner's own user is not root, so it would skip the tests of --inspect, and Ubuntu's chromium is a snap.
    # In this container .ci/run is root on Debian. It needs the privilege for PID namespaces, and to read memory.
    container:
      image: node:20-bookworm
      options: --init --privileged --shm-size 1g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Let git work in a checkout that another user owns
        run: git config --system --add safe.directory '*'
      - uses: actions/setup-go@v6
        with:
          go-version-file: test/lab/go.mod
          cache-dependency-path: test/lab/**/*.sum
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
