# Builds what a release offers, and attaches it to a draft. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  native:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # On Linux this builds in a manylinux container, so the binary runs on old distributions too.
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.0
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels
      - name: Test the wheel
        run: |
          python -m pip install --constraint python/requirements.txt numpy wheels/*.whl
          python -m unittest discover --start-directory python/tests
      - name: Pack the wheel's binary on its own
        env:
          NAME: argscope-${{ matrix.target }}
        run: |
          mkdir release "$NAME"
          python -m zipfile --extract wheels/*.whl unpacked
          cp unpacked/*.data/scripts/argscope* README.md LICENSE-* "$NAME"
          chmod +x "$NAME"/argscope*
          tar -czf "release/$NAME.tar.gz" "$NAME"
          cp wheels/*.whl release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: "1.95"
          targets: wasm32-unknown-unknown
      - run: cargo xtask npm
      - run: npm pack ./js/pkg
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: argscope-*.tgz

  draft:
    if: github.ref_type == 'tag'
    needs: [native, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
