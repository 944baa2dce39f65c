name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup

      - if: runner.os == 'Linux'
        run: bash .ci/run
      - if: runner.os == 'macOS'
        run: deno task test
      # The bundle's launcher is a script, which Windows cannot start as a program.
      - if: runner.os == 'Windows'
        run: |
          deno task compile
          HUBBLE_BIN=dist/bin/hubble.exe deno task test

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker build -t hubble .
      - run: docker run --rm hubble sessions
