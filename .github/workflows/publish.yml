name: Publish

# Publishes a release tagged v<version>, through npm's trusted publishing.
#
# npm sets a trusted publisher only on a package that exists, and asks for a one-time password on a first publish.
# So publish the first version from a terminal (`npm ci && npm publish --access public`), then name this
# workflow as the trusted publisher in the package's settings on npmjs.com.
on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(npm pkg get version | tr -d '"')"
      - run: npm ci --ignore-scripts
      - name: Name the repository, which provenance requires
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - name: Name the server, which the MCP registry requires
        run: npm pkg set "mcpName=io.github.$GITHUB_REPOSITORY_OWNER/searchwright"
      - run: npm publish --provenance --access public
