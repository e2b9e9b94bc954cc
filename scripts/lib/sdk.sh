# shellcheck shell=bash disable=SC2154 # common.sh and release-check set the variables.
# The release check of the SDK.

# follow_plugin_page PREFIX SDK-PREFIX runs the commands of docs/writing-plugins.md as a new user,
# with the command of one installation and the SDK of another.
follow_plugin_page() {
  local rust home=$scratch/author
  rust=$(rustc --print sysroot) || fail "the Rust example needs rustc 1.77 or later"
  mkdir "$home"
  cd "$home" || return
  # shellcheck disable=SC2016
  sed -n '/^```sh$/,/^```$/{/^```/!p}' "$root/docs/writing-plugins.md" >page.sh
  cat >>page.sh <<'END'
sonde plugin new other --lang cpp
cmake -S other -B other/build
cmake --build other/build
sonde plugin check other/build/other.so
END
  quietly env -i HOME="$home" PATH="$1/bin:$rust/bin:$PATH" Sonde_ROOT="$2" bash -ex page.sh
  grep -qF "Sonde_DIR:PATH=$2/" npu/build/CMakeCache.txt
}

# The SDK is built alone, without Boost, and moved before it is used.
writing_plugins() {
  build_product
  build release sonde_kit
  local component
  for component in runtime sdk; do # The page finds the examples beside the command.
    quietly cmake --install "$root/build/release" --prefix "$scratch/for-authors" --component $component
  done
  quietly cmake -S "$root/sdk" -B "$scratch/sdk-build" -G Ninja -DCMAKE_UNITY_BUILD=ON
  quietly cmake --build "$scratch/sdk-build"
  quietly cmake --install "$scratch/sdk-build" --prefix "$scratch/sdk"
  rm -r "$scratch/sdk-build"
  mv "$scratch/sdk" "$scratch/moved sdk"
  follow_plugin_page "$scratch/for-authors" "$scratch/moved sdk"
}
