# patchright is pinned. This shows whether its newest version would work: see docs/architecture.md.
name: Latest patchright

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: sudo apt-get update && sudo apt-get install -y xvfb xauth
      - run: npm ci
      - run: npm install --save-exact patchright@latest && npm ls patchright
      - run: npm run typecheck
      - run: npm test -- test/browser test/drivers test/sessions
