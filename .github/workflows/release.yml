name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  release:
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ github.ref_name }}
      REGISTRY: ${{ vars.PACKAGE_REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.8
          cache: false

      - name: Build the packages
        run: go run ./tools/xpkg --version "$VERSION" --source "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

      - name: Build patchwork
        run: |
          for platform in {linux,darwin,windows}-{amd64,arm64}; do
            dir=$RUNNER_TEMP/$platform
            CGO_ENABLED=0 GOOS=${platform%-*} GOARCH=${platform#*-} go build -trimpath -buildvcs=false \
              -ldflags="-s -w -X $(go list -m)/internal/version.release=$VERSION" -o "$dir/" ./cmd/patchwork
            cp LICENSE "$dir"
            if [[ $platform == windows-* ]]; then
              zip --junk-paths "dist/patchwork-$platform.zip" "$dir"/*
            else
              tar -czf "dist/patchwork-$platform.tar.gz" -C "$dir" patchwork LICENSE
            fi
          done
          cd dist
          sha256sum -- *.xpkg patchwork-* >SHA256SUMS

      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.PACKAGE_REGISTRY }}
          username: ${{ vars.PACKAGE_USER || github.actor }}
          password: ${{ secrets.PACKAGE_TOKEN || github.token }}
      - name: Push the package
        run: |
          "$(tools/install crossplane-cli)/crossplane" xpkg push \
            --package-files dist/function-patchwork-amd64.xpkg,dist/function-patchwork-arm64.xpkg \
            "$REGISTRY/${GITHUB_REPOSITORY,,}:$VERSION"

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $VERSION != *-* ]] || flags+=(--prerelease)
          gh release create "$VERSION" "${flags[@]}" dist/*
