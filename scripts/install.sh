#!/bin/sh
# Installs a release of Hubble on Linux or macOS, once it has matched its checksum.
#
#   HUBBLE_VERSION       the version to install; by default the latest
#   HUBBLE_INSTALL_DIR   where to put it; by default ~/.local/bin
#   HUBBLE_REPOSITORY    OWNER/REPO or a repository's address; a release's copy of this script knows its own
set -eu

stamp=''

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

fetch() { # URL FILE
  curl -fsSL --retry 2 --proto-redir =https --connect-timeout 30 -o "$2" "$1" || fail "Cannot download $1."
}

target() {
  case $(uname -m) in
    x86_64 | amd64) arch=x86_64 ;;
    aarch64 | arm64) arch=aarch64 ;;
    *) fail "There is no Hubble for the processor $(uname -m)." ;;
  esac
  case $(uname -s) in
    Linux) echo "$arch-unknown-linux-gnu" ;;
    Darwin) echo "$arch-apple-darwin" ;;
    *) fail "This script serves Linux and macOS, not $(uname -s). On Windows, use install.ps1." ;;
  esac
}

# All of it is in a function, so that a download of this script that is cut short runs nothing.
main() {
  repository=${HUBBLE_REPOSITORY:-$stamp}
  case $repository in
    https://* | http://127.0.0.1:* | http://localhost:*) repository=${repository%/} ;;
    */*/* | *:*) fail "HUBBLE_REPOSITORY is \"$repository\". Give OWNER/REPO, or a repository's https address." ;;
    */*) repository=https://github.com/$repository ;;
    *) fail "This copy of the script is not from a release. Set HUBBLE_REPOSITORY to Hubble's OWNER/REPO." ;;
  esac
  file=hubble-$(target)
  folder=${HUBBLE_INSTALL_DIR:-$HOME/.local/bin}
  [ ! -d "$folder/hubble" ] || fail "$folder/hubble is a folder. Set HUBBLE_INSTALL_DIR to another place."

  # Beside its destination, so that the last step is an atomic rename.
  if ! mkdir -p "$folder" || ! work=$(mktemp -d "$folder/.hubble-install.XXXXXX"); then
    fail "Cannot write to $folder. Set HUBBLE_INSTALL_DIR to a folder of yours."
  fi
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM

  version=${HUBBLE_VERSION:-}
  if [ -z "$version" ]; then
    fetch "$repository/releases/latest/download/VERSION" "$work/VERSION"
    version=$(cat "$work/VERSION")
  fi
  release=$repository/releases/download/v${version#v}
  fetch "$release/SHA256SUMS" "$work/SHA256SUMS"
  fetch "$release/$file" "$work/hubble"

  expected=$(awk -v file="$file" '$2 == file { print $1 }' "$work/SHA256SUMS")
  actual=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/hubble")
  [ "${actual%% *}" = "$expected" ] || fail "$file does not match its checksum. Nothing was installed."
  chmod 755 "$work/hubble"
  version=$("$work/hubble" --version) || fail "$file does not run here; on Linux it needs glibc. Nothing was installed."
  mv -f "$work/hubble" "$folder/hubble"

  echo "Installed Hubble $version as $folder/hubble."
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "Add $folder to your PATH." ;;
  esac
  if [ "$(uname -s)" = Linux ] && ! command -v bwrap >/dev/null; then
    echo "Its sandbox needs bubblewrap, for example: sudo apt install bubblewrap"
  fi
}

main
