name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  ci:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  release:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      TAG: ${{ github.ref_name }}
      HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      INFORMER_DOCTOR_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      - name: Check that the tag names the package's version
        run: |
          version="v$(jq -r .version package.json)"
          if [ "$TAG" != "$version" ]; then
            echo "::error::the tag is $TAG, but package.json says $version"
            exit 1
          fi
      - run: npm ci
      - name: Build the archives, the krew manifest, the npm package and the page
        run: |
          npm run build:krew -- --homepage "$HOMEPAGE" --base-url "$HOMEPAGE/releases/download/$TAG"
          release/linux_amd64/kubectl-informer_doctor explain rbac-forbidden
          npm pack --pack-destination release
          cp dist/page/index.html release/informer-doctor.html
      - name: Attach them to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if ! gh release view "$TAG"; then
            case "$TAG" in *-*) prerelease=true ;; *) prerelease=false ;; esac
            gh release create "$TAG" --verify-tag --generate-notes --prerelease="$prerelease"
          fi
          gh release upload "$TAG" --clobber release/*.tar.gz release/*.tgz release/informer-doctor.yaml \
            release/informer-doctor.html
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist/page

  # In the repository's settings, set the source of Pages to GitHub Actions, and let the tags v* deploy to github-pages.
  page:
    needs: release
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  # With plugins/informer-doctor.yaml on its default branch, the repository is a krew index.
  manifest:
    needs: release
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
      - name: Update the krew manifest
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "$TAG" --pattern informer-doctor.yaml --dir plugins --clobber
          git add plugins/informer-doctor.yaml
          if git diff --cached --quiet; then exit 0; fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit -m "Point the krew manifest at $TAG"
          git push

  # The first version goes to the krew index by hand. After that, set the repository's variable IN_KREW_INDEX to true.
  krew-index:
    needs: release
    if: ${{ vars.IN_KREW_INDEX == 'true' && !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: rajatjindal/krew-release-bot@v0.0.50
