# shellcheck shell=bash disable=SC2154 # common.sh and release-check set the variables.
# The steps of release-check that give Sonde's exports to the real Prometheus tools and Slurm.
# The daemons run as root, in namespaces that have no network but their own loopback.

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# install_idle PACKAGE... installs packages that each have a service of their name, which Debian
# would start at once and at every boot. A package that is there already is left as it is.
install_idle() (
  local policy=/usr/sbin/policy-rc.d name new=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || new+=("$name")
  done
  ((${#new[@]})) || return 0
  # shellcheck disable=SC2317 # The trap calls it.
  restore() {
    for name in "${new[@]}"; do
      [[ ! -e /etc/init.d/$name ]] || as_root update-rc.d "$name" disable || true
    done
    as_root rm -f "$policy"
    [[ ! -e $policy.before-sonde ]] || as_root mv "$policy.before-sonde" "$policy"
  }
  [[ ! -e $policy ]] || as_root mv --no-clobber "$policy" "$policy.before-sonde"
  trap restore EXIT
  printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
  install_packages "${new[@]}"
)

# isolated SCRIPT runs one of tests/exports on a machine of its own, whose processes end with it.
isolated() {
  install_packages iproute2 curl python3
  build_product
  configure release -DSONDE_BUILD_TESTS=ON
  build release fake_plugin
  as_root env -i PATH="$root/build/release/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    unshare --net --uts --pid --mount-proc --fork --kill-child \
    "$root/tests/exports/$1" "$root/build/release"
}

prometheus_metrics() {
  # Where promtool has no package of its own, it comes with the server.
  install_idle prometheus prometheus-node-exporter
  isolated with-prometheus
}

slurm_cluster() {
  install_idle munge slurmctld slurmd
  install_packages slurm-client
  isolated with-slurm
}
