# A tag such as v0.1.0 builds, tests and publishes a release. A run by hand publishes nothing.
# docs/contributing.md says what the repository needs first.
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

env:
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  build:
    strategy: &systems
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      # Scripts and built-in files must be the same bytes on Windows.
      - &keep-line-ends
        run: git config --global core.autocrlf false
      - &checkout
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - &rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: |
          binary=$(.ci/release/build "$TARGET")
          mkdir built
          cp "$binary" "built/$TARGET"
      - name: Get a prompt on glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --network none --volume "$PWD/built/$TARGET:/prompthost:ro" almalinux:8 \
            /prompthost get weekly-meal-plan cuisine=italiana
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: binary-${{ matrix.target }}
          path: built

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - *checkout
      - *rust
      - &node
        uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
        with:
          node-version: 26
          package-manager-cache: false
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: binary-*
          path: built
          merge-multiple: true
      - run: .ci/release/run built/*
      - run: |
          SERVER_SCHEMA=$(jq --raw-output '."$schema"' target/release-files/server.json)
          export SERVER_SCHEMA
          tests/release/run target/release-files
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: files
          path: target/release-files

  install:
    needs: pack
    strategy: *systems
    runs-on: ${{ matrix.runner }}
    steps:
      - *keep-line-ends
      - *checkout
      - *node
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.14"
      - &files
        uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          name: files
          path: files
      - run: python -m pip install --constraint tests/release/requirements.txt pipx uv
      - run: python -m unittest discover --start-directory tests/release --pattern test_installing.py
        env:
          RELEASE_FILES: files

  # Each place has a job of its own, so that one that failed can be run again alone.
  github:
    if: github.event_name == 'push'
    needs: install
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - *files
      - run: |
          options=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || options+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${options[@]}" files/prompthost-* files/server.json files/SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  pypi:
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - *files
      - run: pipx run uv==0.14.1 publish --trusted-publishing always files/pypi/*

  npm:
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - *node
      - *files
      - name: Publish the binaries, and then the package that needs them
        run: |
          version=${GITHUB_REF_NAME#v} tag=latest
          [[ $version != *-* ]] || tag=next
          for file in files/npm/prompthost-[a-z]*.tgz "files/npm/prompthost-$version.tgz"; do
            published=$(npm view "$(basename "$file" "-$version.tgz")@$version" version || true)
            [[ $published ]] || npm publish --tag "$tag" "./$file"
          done

  registry:
    needs: [npm, pypi]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    env:
      PUBLISHER: v1.8.59
    steps:
      - *files
      - uses: sigstore/cosign-installer@881c63bd87e38389154debd8331404ce7ca8a3ab # v4.1.4
      - name: Install the registry's publisher
        run: |
          source=https://github.com/modelcontextprotocol/registry archive=mcp-publisher_linux_amd64.tar.gz
          curl --fail --location --remote-name-all "$source/releases/download/$PUBLISHER/$archive"{,.sigstore.json}
          cosign verify-blob "$archive" --bundle "$archive.sigstore.json" \
            --certificate-identity "$source/.github/workflows/release.yml@refs/tags/$PUBLISHER" \
            --certificate-oidc-issuer https://token.actions.githubusercontent.com
          tar -xzf "$archive" mcp-publisher
      - run: |
          ./mcp-publisher wait-for-npm --timeout=10m files/server.json
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish files/server.json
