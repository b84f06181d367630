# Each job is a script of ci/ or a make target, so it runs the same by hand. design/reports.md describes them.
name: wrp

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - &prepare
        name: Install git and make
        run: |
          apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git make
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - &checkout
        uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: make test
      - run: make lint

  conformance:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - *prepare
      - *checkout
      - run: ci/conformance
      - &keep
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ github.job }}-${{ strategy.job-index }}
          path: build/reports
          overwrite: true

  compat:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - *prepare
      - *checkout
      - run: ci/compat "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha || (!github.event.created && github.event.before) || '' }}
      - *keep

  nightly:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    steps:
      - *prepare
      - *checkout
      - run: ci/nightly ${{ github.run_id }} ${{ matrix.shard }}/${{ strategy.job-total }}
      - *keep

  faults:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - *prepare
      - *checkout
      - run: make faults
      - *keep

  fuzz:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - *prepare
      - *checkout
      - run: ci/fuzz
      - *keep

  # The repository's variable WRP_GPU_RUNNER is the runner's label. A pull request's code never reaches that machine.
  gpu:
    if: vars.WRP_GPU_RUNNER != '' && github.event_name != 'pull_request'
    runs-on: ${{ vars.WRP_GPU_RUNNER }}
    timeout-minutes: 30
    steps:
      - *checkout
      - run: ci/gpu
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-gpu
          path: build/reports/gpu
          overwrite: true

  report:
    if: ${{ !cancelled() }}
    needs: [test, conformance, compat, nightly, faults, fuzz, gpu]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - *prepare
      - *checkout
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: build/results
      - run: ci/report --require "conformance,compat$NIGHTLY$GPU" ${TROUBLE:+--incomplete "$TROUBLE"} build/results/*
        env:
          TROUBLE: ${{ (contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')) && 'a job failed or was cancelled' || '' }}
          NIGHTLY: ${{ needs.fuzz.result != 'skipped' && ',faults,fuzz' || '' }}
          GPU: ${{ needs.gpu.result != 'skipped' && ',gpu' || '' }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: build/reports
          overwrite: true
