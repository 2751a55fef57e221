#!/bin/sh
# Installs prompt-run from a release archive, once its checksum is found to match.
set -eu

usage() {
  cat <<'TEXT'
Usage: sh install.sh [--prefix DIR] [--sha256 HEX] RELEASE

  RELEASE       the URL or folder of a release, or one of its .tar.gz archives
  --prefix DIR  install as DIR/bin/prompt-run (default: ~/.local)
  --sha256 HEX  the archive's checksum (default: read from SHA256SUMS beside it)
TEXT
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null 2>&1
}

fetch() {
  case $1 in
    http://* | https://*)
      if have curl; then
        curl --fail --silent --show-error --location --output "$2" "$1"
      elif have wget; then
        wget -q -O "$2" "$1"
      else
        fail "Cannot download $1: install curl or wget."
      fi
      ;;
    *) cp -- "${1#file://}" "$2" ;;
  esac
}

prefix=${HOME:+$HOME/.local}
expected=
archive=
while [ $# -gt 0 ]; do
  case $1 in
    --prefix | --sha256)
      [ -n "${2-}" ] || fail "$1 needs a value."
      if [ "$1" = --prefix ]; then prefix=$2; else expected=$2; fi
      shift
      ;;
    --prefix=?*) prefix=${1#*=} ;;
    --sha256=?*) expected=${1#*=} ;;
    -h | --help) usage && exit ;;
    -*) fail "Cannot use the option $1. See --help." ;;
    *)
      [ -z "$archive" ] || fail "Name one archive, not both $archive and $1."
      archive=$1
      ;;
  esac
  shift
done
[ -n "$archive" ] || { usage >&2 && exit 1; }
[ -n "$prefix" ] || fail "Cannot find a home folder: name a place with --prefix DIR."

bin=$prefix/bin
mkdir -p "$bin" || fail "Cannot create $bin: choose another --prefix."
# Beside its destination, so that the last step is a rename, and /tmp may forbid programs.
work=$(mktemp -d "$bin/.prompt-run.XXXXXX") || fail "Cannot write in $bin: choose another --prefix."
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

case $archive in
  *.tar.gz) ;;
  *)
    case $(uname -sm) in
      "Linux x86_64") platform=linux-x64 ;;
      "Linux aarch64" | "Linux arm64") platform=linux-arm64 ;;
      "Darwin x86_64") platform=macos-x64 ;;
      "Darwin arm64") platform=macos-arm64 ;;
      *) fail "There is no archive for $(uname -sm). On Windows, use install.ps1." ;;
    esac
    release=${archive%/}
    fetch "$release/SHA256SUMS" "$work/sums" || fail "Cannot get $release/SHA256SUMS."
    name=$(tr -d '\r*' <"$work/sums" |
      awk -v ending="-${platform}[.]tar[.]gz\$" '$2 ~ ending { print $2; exit }')
    [ -n "$name" ] || fail "$release has no archive for $platform."
    archive=$release/$name
    ;;
esac

name=${archive##*/}
fetch "$archive" "$work/archive" || fail "Cannot get $archive."
if [ -z "$expected" ]; then
  sums=${archive%"$name"}SHA256SUMS
  fetch "$sums" "$work/sums" || fail "Cannot get $sums: give the checksum with --sha256."
  expected=$(tr -d '\r*' <"$work/sums" | awk -v name="$name" '$2 == name { print $1; exit }')
  [ -n "$expected" ] || fail "$sums does not list $name: give the checksum with --sha256."
fi

if have sha256sum; then
  actual=$(sha256sum <"$work/archive")
elif have shasum; then
  actual=$(shasum -a 256 <"$work/archive")
else
  fail "Cannot check the archive: install sha256sum or shasum."
fi
actual=${actual%% *}
[ "$actual" = "$(printf %s "$expected" | tr A-F a-f)" ] ||
  fail "The checksum of $name is $actual, not $expected. Nothing was installed."

# Through stdout, so that the file takes neither its owner nor its mode from the archive.
tar -xzOf "$work/archive" prompt-run >"$work/prompt-run" ||
  fail "$name holds no prompt-run for this system."
chmod 755 "$work/prompt-run"
version=$("$work/prompt-run" --version </dev/null) ||
  fail "The program in $name does not run on $(uname -sm). Nothing was installed."
mv -f "$work/prompt-run" "$bin/prompt-run"

echo "Installed $version as $bin/prompt-run"
case :$PATH: in
  *:"$bin":*) echo 'Now run "prompt-run --doctor".' ;;
  *) echo "Add $bin to PATH, then run \"prompt-run --doctor\"." ;;
esac
