# Publishes the release that a tag such as v0.2.0 names. docs/releasing.md lists the variables and secrets that it needs.
name: Release
on:
  push:
    tags: ["v*"]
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
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        cache-dependency-path: "**/go.sum"
    - name: Check the tag and the registry
      run: |
        : "${REGISTRY:?set the repository variable REGISTRY}"
        latest=$(sed -n 's/^ *version: //p' catalog/releases.yaml | tail -1)
        if [[ $GITHUB_REF_NAME != "v$latest" ]]; then
          echo "The tag is $GITHUB_REF_NAME, but the latest release in catalog/releases.yaml is $latest." >&2
          exit 1
        fi
        echo "VERSION=$latest" >>"$GITHUB_ENV"
        echo "REGISTRY_HOST=${REGISTRY%%/*}" >>"$GITHUB_ENV"
    # Before anything is generated, so that the CLI's revision is not marked as dirty.
    - name: Build the CLI, the chart and install.yaml
      run: make dist PLATFORMS=linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64
    # The catalog's image runs opm while it is built, also for the other architecture.
    - uses: docker/setup-qemu-action@v3
    - uses: docker/setup-buildx-action@v3
    - uses: docker/login-action@v3
      with:
        registry: ${{ env.REGISTRY_HOST }}
        username: ${{ secrets.REGISTRY_USERNAME }}
        password: ${{ secrets.REGISTRY_PASSWORD }}
    - name: Build and push the images
      run: make catalog publish
    - uses: azure/setup-helm@v4
    - name: Push the chart
      run: helm push "dist/zoperator-$VERSION.tgz" "oci://$REGISTRY/charts"
    - name: Publish the downloads
      env:
        GH_TOKEN: ${{ github.token }}
      run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "zoperator $VERSION" --notes "See docs/upgrading.md before you upgrade."
