# shellcheck shell=bash disable=SC2154 # common.sh and release-check set the variables.
# The steps of release-check that follow docs/installing.md, each in a clean place.

# shellcheck disable=SC2034
packaging_packages=(pkg-config dpkg-dev file man-db zsh fish)

# from_page SECTION LANGUAGE prints that section's blocks of code.
from_page() {
  awk -v heading="## $1" -v fence="\`\`\`$2" '
    /^## / { inside = $0 == heading }
    /^```/ { printing = inside && $0 == fence; next }
    printing { print; found = 1 }
    END { exit !found }' "$root/docs/installing.md"
}

follow() {
  from_page "$1" sh >page.sh
  quietly bash -euo pipefail page.sh
}

# start_in NAME enters an empty folder that has the page's host, and where Sonde knows nothing.
start_in() {
  mkdir "$scratch/$1"
  cd "$scratch/$1" || return
  unset SONDE_PLUGIN_PATH LD_LIBRARY_PATH
  export SONDE=$root PREFIX=$PWD/prefix SONDE_BACKENDS=cpu CMAKE_BUILD_PARALLEL_LEVEL=$jobs
  export SONDE_CACHE_DIR=$PWD/cache SONDE_DATA_DIR=$PWD/data
  from_page "A first host" cpp >host.cpp
  from_page "A first host" cmake >CMakeLists.txt
}

# runs_alone COMMAND FOLDER: the command measures, with the plugins in that folder and no others.
runs_alone() {
  env -u SONDE_BACKENDS "$1" plugin list --json | grep -o '"path": *"[^"]*"' >plugins.txt
  grep -q '/cpu\.so"' plugins.txt || fail "$1 finds no cpu plugin"
  if grep -vF "\"$(realpath "$2")/" plugins.txt; then fail "$1 finds those outside $2"; fi
  "$1" bench cpu:0 --only compute.f32 --json >bench.json
  grep -q '"verified": *true' bench.json || fail "$1 verified nothing"
}

# Puts the release build's folder of libraries back when the step ends.
borrow_library_folder() { trap 'configure release -U CMAKE_INSTALL_LIBDIR' EXIT; }

moved_installation() {
  start_in installation
  borrow_library_folder
  follow Install
  local folder
  for folder in lib lib64; do
    configure release -DCMAKE_INSTALL_LIBDIR=$folder
    quietly cmake --install "$root/build/release" --prefix "$PWD/first"
    PREFIX=$PWD/moved-$folder
    mv first "$PREFIX"
    if grep -rIlF -e "$root" -e "$PWD" "$PREFIX"; then fail "those name a path of this machine"; fi
    runs_alone "$PREFIX/bin/sonde" "$PREFIX"
    rm -rf build cache
    follow "A first host"
    follow pkg-config
  done
}

shell_help() {
  start_in shells
  build_product
  build release sonde_manual
  quietly cmake --install "$root/build/release" --prefix "$PREFIX" --component manual
  export PATH=$root/build/release/bin:$PATH HOME=$PWD
  local share=$PREFIX/share warnings offered
  warnings=$(man --warnings -M "$share/man" sonde 2>&1 >manual.txt)
  [[ -z $warnings ]] || fail "$warnings"
  grep -q -- --recorded manual.txt
  bash -n "$share/bash-completion/completions/sonde"

  offered=$(fish -c "source $share/fish/vendor_completions.d/sonde.fish
    for line in 'cache clear --rec' 'show cp' 'select --format t'; complete -C \"sonde \$line\"; end")
  [[ $(cut -f1 <<<"$offered" | xargs) == '--recorded cpu:0 torch' ]] || fail "fish offers: $offered"

  # zsh completes only on a terminal.
  timeout 120 zsh -f -s "$share/zsh/site-functions" <<'END'
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
zpty -w shell $'sonde cache cl\t--rec\t\C-aprint -r -- "=$((1+1))=" '
zpty -w shell $'sonde show cp\t\C-aprint -r -- "=$((1+2))=" '
zpty -r shell answer '*=3= sonde*'$'\n'
[[ $answer == *'=2= sonde cache clear --recorded'*'=3= sonde show cpu:0'* ]] || { print -ru2 -- $answer; exit 1 }
END
}

fetched_content() {
  start_in fetch
  # The same project without Sonde shows what a parent's cache holds anyway.
  mkdir alone
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(Host LANGUAGES C CXX)' >alone/CMakeLists.txt
  quietly cmake -S alone -B alone -G Ninja

  from_page FetchContent cmake >CMakeLists.txt
  echo 'enable_testing()' >>CMakeLists.txt
  follow FetchContent
  settings() { grep -E '^(CMAKE|CPACK|BUILD)_' "$1/CMakeCache.txt" | grep -vE ":INTERNAL=|_REDIRECTS_DIR"; }
  diff <(settings alone) <(settings build) || fail "Sonde changed its parent's cache"
  if ninja -C build -t commands CMakeFiles/host.dir/host.cpp.o | tail -1 | grep -E -- ' -(W|O|f)'; then
    fail "Sonde changed its parent's flags"
  fi
  ctest --test-dir build -N | grep -q 'Total Tests: 0' || fail "Sonde added tests to its parent"
  quietly cmake --install build --prefix "$PREFIX"
  [[ ! -e $PREFIX ]] || fail "Sonde added install rules to its parent"

  quietly cmake --build build --target sonde_cli
  runs_alone build/_deps/sonde-build/bin/sonde build
}

conan_package() {
  start_in conan
  /usr/bin/python3 -m venv tools
  quietly tools/bin/pip install 'conan>=2.26,<3'
  export PATH=$PWD/tools/bin:$PATH CONAN_HOME=$PWD/home
  follow Conan
  quietly conan install --requires 'sonde/[*]' --profile:all "$root/conan/debian-12.profile" \
    --no-remote --options='sonde/*:with_'{cuda,rocm,vulkan,opencl}=False --deployer direct_deploy
  rm -rf home
  runs_alone direct_deploy/sonde/bin/sonde direct_deploy
}

debian_package() {
  start_in debian
  borrow_library_folder
  follow "Debian package"
  dpkg-deb --field sonde_*.deb Depends | grep -q 'libhwloc15.*libstdc++6'
  quietly apt-get install --simulate ./sonde_*.deb
  dpkg-deb --extract sonde_*.deb unpacked
  PREFIX=$PWD/unpacked/usr
  runs_alone "$PREFIX/bin/sonde" "$PREFIX"
  follow "A first host"
  follow pkg-config
}

python_package() {
  start_in python
  # The page's second command takes the wheel that its first left in pip's cache.
  export CMAKE_ARGS=-DSONDE_PLUGINS=cpu PIP_CACHE_DIR=$PWD/pip-cache
  /usr/bin/python3 -m venv from-git
  PATH=$PWD/from-git/bin:$PATH follow pip
  runs_alone from-git/bin/sonde from-git
  /usr/bin/python3 -m venv from-wheel
  quietly from-wheel/bin/pip install --no-index sonde-*.whl
  rm -rf from-git
  runs_alone from-wheel/bin/sonde from-wheel
}
