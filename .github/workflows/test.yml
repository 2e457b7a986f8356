name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xauth redis-server
      - if: runner.os == 'macOS'
        run: brew install redis
      - run: npm test
        env:
          # Under CI the Redis tests may not skip, and Windows has no redis-server.
          CI: ${{ runner.os != 'Windows' && 'true' || '' }}

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: sudo apt-get update && sudo apt-get install -y xvfb xauth redis-server
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run api -- --check
      - run: npm run examples
      - run: npm run doc-examples
      - run: npm run check-package
