# shellcheck shell=bash disable=SC2154 # common.sh and release-check set the variables.
# The release check of the rocm plugin's code objects.

# amd_code OBJECT prints its instructions, constants and kernel descriptors.
amd_code() { readelf --hex-dump=.text --hex-dump=.rodata "$1" | grep '^  0x' | cut -c14-48; }

# same_spacing OBJECT prints the linker options that put those sections as far apart as its own are.
# The code holds that distance, which a longer name in the metadata may change.
same_spacing() {
  local name address
  readelf --sections --wide "$1" | sed 's/.*] //' | grep -E '^\.(text|rodata) ' |
    while read -r name _ address _; do
      printf -- '-Xoffload-linker\n--section-start=%s=%#x\n' "$name" $((0x$address + 0x100000))
    done
}

# An object that serves a family must be what clang gives for that family's generic target, or for
# its other member.
rocm_families() {
  install_packages binutils
  build release sonde_rocm
  local object source target flag spacing images=$root/build/release/plugins/rocm/images
  while read -r object source target flag; do
    mapfile -t spacing < <(same_spacing "$images/$object.hsaco")
    quietly clang-19 -x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
      --offload-arch="$target" -mcode-object-version=4 -Xclang -target-feature -Xclang -requires-cov6 \
      ${flag:+"$flag"} -std=c++17 -O3 -fno-strict-aliasing -I"$root/sdk/kit/kernels" \
      -I"$root/plugins/rocm/kernels" "${spacing[@]}" "$images/$source.hip" -o "$scratch/family.hsaco"
    amd_code "$images/$object.hsaco" >"$scratch/own.hex"
    [[ -s $scratch/own.hex ]] || fail "$object has no code"
    amd_code "$scratch/family.hsaco" | cmp - "$scratch/own.hex" || fail "$object differs from $target"
  done <<'END'
gfx900 plain gfx9-generic
gfx940 all gfx941
gfx1010 plain gfx10-1-generic
gfx1030 all gfx10-3-generic
gfx1102 all gfx11-generic
gfx1102.wave64 wave64 gfx11-generic -mwavefrontsize64
gfx1200 all gfx12-generic
gfx1200.wave64 wave64 gfx12-generic -mwavefrontsize64
END
}
