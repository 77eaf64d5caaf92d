#!/bin/sh
# Removes what `evenkeel render` and `evenkeel sync` wrote, and nothing else.
set -eu
# shellcheck source=scripts/owned.sh
. "$(dirname "$0")/owned.sh"

remove evenkeel/owner ""
