# shellcheck shell=bash disable=SC2154 # common.sh and build.sh set the variables.
# The linters. They run in the top folder.

# shellcheck disable=SC2034
lint_packages=(git clang-format-19 clang-tidy-19 shellcheck python3-venv)
python_linters=(ruff==0.17.8 mypy==2.5.0)

files() { git ls-files --cached --others --exclude-standard -- "$@"; }

# Files whose first line names this interpreter.
# shellcheck disable=SC2016
scripts_for() {
  files scripts .ci tests docs integrations | xargs awk -v name="$1" \
    '$0 ~ "^#!.*[/ ]" name "$" { print FILENAME } { nextfile }'
}

lint_format() {
  files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.hip' | xargs clang-format-19 --dry-run --Werror
}

# On the unity sources, so that each header is parsed once for a target. Of the other sources in
# the build folder, none is written by hand.
lint_tidy() {
  quietly run-clang-tidy-19 -p build/release -j "$jobs" -quiet \
    -extra-arg=-Wno-unknown-warning-option -extra-arg=-Wno-deprecated-declarations \
    '/Unity/|^(?!.*/build/release/)'
}

lint_shell() {
  { files '*.sh' && scripts_for '(ba)?sh'; } | xargs shellcheck --external-sources --source-path=SCRIPTDIR
}

lint_python() {
  local tools=build/linters sources
  [[ -x $tools/bin/pip ]] || /usr/bin/python3 -m venv "$tools"
  quietly "$tools/bin/pip" install "${python_linters[@]}"
  sources=$({ files '*.py' && scripts_for python3; } | sort -u)
  xargs "$tools/bin/ruff" check --quiet <<<"$sources"
  xargs "$tools/bin/ruff" format --quiet --diff <<<"$sources"
  sed -E '/^(tests|conan)\//d' <<<"$sources" | xargs --no-run-if-empty "$tools/bin/mypy" --no-error-summary
}
