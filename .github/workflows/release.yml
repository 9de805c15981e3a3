# Publishes the release that a tag such as v0.3.0 names. Run by hand, it publishes only the catalog, for a promotion.
# docs/contributing.md lists the variables and secrets that it needs.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: write
concurrency: release
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
    - uses: actions/checkout@v5
      with:
        fetch-depth: 0
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        cache-dependency-path: "**/go.sum"
    - name: Read the registry and the latest release
      run: |
        : "${REGISTRY:?set the repository variable REGISTRY}"
        {
          echo "REGISTRY_HOST=${REGISTRY%%/*}"
          echo "VERSION=$(sed -n 's/^ *version: //p' catalog/releases.yaml | tail -1)"
          echo "CHANNEL=$(sed -n 's/^- channel: //p' catalog/releases.yaml | tail -1)"
        } >>"$GITHUB_ENV"
    - name: Check the tag
      if: github.event_name == 'push' && github.ref_name != format('v{0}', env.VERSION)
      run: |
        echo "The tag is $GITHUB_REF_NAME, but the latest release in catalog/releases.yaml is $VERSION." >&2
        exit 1
    # An older catalog would be pushed over the one that clusters poll.
    - name: Check that no later release is tagged
      run: |
        newest=$(git -c versionsort.suffix=- tag --list 'v[0-9]*' --sort=-version:refname | sed -n 1p)
        if [ "$newest" != "v$VERSION" ]; then
          echo "The newest tag is ${newest:-missing}, but the latest release in catalog/releases.yaml is $VERSION. Delete the tag if it is a mistake." >&2
          exit 1
        fi
    # Before anything is generated, so that the CLI's revision is not marked as dirty.
    - name: Build the CLI, the chart and install.yaml
      if: github.event_name == 'push'
      run: make dist PLATFORMS=linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64
    # The catalog's image runs opm while it is built, also for the other architecture.
    - uses: docker/setup-qemu-action@v3
    - uses: docker/setup-buildx-action@v3
    - uses: docker/login-action@v3
      with:
        registry: ${{ env.REGISTRY_HOST }}
        username: ${{ secrets.REGISTRY_USERNAME }}
        password: ${{ secrets.REGISTRY_PASSWORD }}
    - uses: azure/setup-helm@v4
    - name: Generate the bundle and the catalog for the registry
      run: make catalog
    # A repeated run would replace published images, and undo the promotions since.
    - name: Check that the release is not published yet
      if: github.event_name == 'push'
      run: |
        if docker buildx imagetools inspect "$REGISTRY/zoperator-catalog:$VERSION" >/dev/null 2>&1; then
          echo "$VERSION is published already. To push only its catalog again, start the workflow by hand." >&2
          exit 1
        fi
    - name: Publish the images, the chart and the downloads
      if: github.event_name == 'push'
      env:
        GH_TOKEN: ${{ github.token }}
        PRERELEASE: ${{ env.CHANNEL == 'candidate' }}
      run: |
        make publish-images
        helm push "dist/zoperator-$VERSION.tgz" "oci://$REGISTRY/charts"
        # The release exists already if this run repeats one that failed.
        gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" --draft --verify-tag \
          --title "zoperator $VERSION" --notes "Read CHANGELOG.md before you upgrade."
        gh release upload "$GITHUB_REF_NAME" dist/* --clobber
        gh release edit "$GITHUB_REF_NAME" --draft=false --prerelease="$PRERELEASE"
    # Last, since this starts the upgrade of every cluster that polls it.
    - name: Publish the catalog
      run: |
        docker buildx imagetools inspect "$REGISTRY/zoperator-bundle:$VERSION" >/dev/null
        make publish-catalog
