# Builds the `tenhertz` command for each system, as a wheel and as a plain archive. For a tag such as
# v0.1.0, it attaches them to a draft release. It uploads nothing to a package index.
#
# This workflow has not run yet. Its only check is actionlint, in .ci/suites/workflows.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          working-directory: client-sdk/python/cli
          target: ${{ matrix.target }}
          rust-toolchain: stable
          # On Linux it builds in a container, against a glibc that is old enough for most systems.
          manylinux: 2_28
          args: --profile dist --out ../../../wheels

      - name: Install it and play a match
        run: |
          python -m pip install --no-index --find-links wheels tenhertz-cli
          cd "$RUNNER_TEMP"
          tenhertz new bot --game tictactoe
          tenhertz match tictactoe "python bot/bot.py" random --games 10

      - name: Put the same binary in an archive
        env:
          NAME: tenhertz-${{ matrix.target }}
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir dist "$NAME"
          install unpacked/*.data/scripts/tenhertz* "$NAME"
          cp LICENSE README.md "$NAME"
          cp wheels/*.whl dist
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag dist/*
