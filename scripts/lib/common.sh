# shellcheck shell=bash
# What every script starts with. Standard output is left to the answer.
# All that scripts/run uses must suit macOS: bash 3.2, and no GNU tools.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
export SONDE_EXTRAS=${SONDE_EXTRAS:-${XDG_CACHE_HOME:-$HOME/.cache}/sonde-extras}

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "${0##*/}: $*"
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  say "$output"
  return 1
}

# Prints the comment at the top of the script and exits, with the status given.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
  exit "$1"
}

source "$root/scripts/lib/packages.sh"
source "$root/scripts/lib/homebrew.sh"
source "$root/scripts/lib/build.sh"
