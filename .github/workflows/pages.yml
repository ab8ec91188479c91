# Publishes the book on the public data. In the repository's settings, Pages must have
# "GitHub Actions" as its source.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Keep the data, models and vectors between builds
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/ctestlab
            ~/.cache/huggingface
          key: book-${{ github.sha }}
          restore-keys: book-
      - name: Install torch without CUDA, which pip would add on Linux
        run: |
          python -m venv .venv
          pipx run uv pip install --python .venv --torch-backend cpu --constraint requirements.txt torch
      - run: make book ARGS="--study public --strict"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
