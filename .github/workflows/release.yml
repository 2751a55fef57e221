name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - run: deno task release
      - name: Install the archive, as a user would
        run: sh install.sh --prefix "$RUNNER_TEMP/installed" dist/release/*-linux-x64.tar.gz
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/release/* install.sh
        env:
          GH_TOKEN: ${{ github.token }}
