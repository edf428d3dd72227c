name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.stage }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        # Together these are `cargo xtask test`.
        stage: [lint, native, wheel, wasm, e2e]
        os: [ubuntu-24.04]
        include:
          - { stage: native, os: windows-2025 }
          - { stage: native, os: macos-15 }
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: "1.95"
          components: clippy, rustfmt
          targets: wasm32-unknown-unknown
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.stage }}
          cache-directories: ~/.cache/argscope/cargo
      # The tests run even where Pages is not set up.
      - id: pages
        if: matrix.stage == 'e2e' && github.ref == 'refs/heads/main'
        continue-on-error: true
        uses: actions/configure-pages@v5
      - run: cargo xtask test ${{ matrix.stage }}
        env:
          ARGSCOPE_SITE_URL: ${{ steps.pages.outputs.base_url }}
          # The runner has both browsers. Naming this one makes its absence an error.
          ARGSCOPE_FIREFOX: firefox
      - if: matrix.stage == 'e2e'
        uses: actions/upload-pages-artifact@v3
        with:
          path: dist

  publish:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
