#!/bin/sh
# Usage: tool.sh NAME PACKAGE...
# Prints the bin folder of a conda-forge environment under .tools, installing it first if need be.
set -eu
prefix=$(cd "$(dirname "$0")/.." && pwd)/.tools/$1
shift
if [ ! -f "$prefix/complete" ] || [ "$(cat "$prefix/complete")" != "$*" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "This needs $*. Install micromamba to have them fetched from conda-forge." >&2
		exit 2
	fi
	rm -rf "$prefix"
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
	echo "$*" >"$prefix/complete"
fi
echo "$prefix/bin"
