# shellcheck shell=bash
# What with-prometheus and with-slurm start with: a machine named node1 that has two fake cards.
# Their argument is the build folder, and scripts/lib/engines.sh gives them their namespaces.
set -euo pipefail

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

(($$ == 1)) || fail "this runs only in namespaces of its own: use scripts/release-check"
build=$1
# shellcheck disable=SC2034 # The scripts use it.
integrations=$(realpath "${0%/*}/../../integrations")
work=$(mktemp -d)
daemons=()

finish() {
  local status=$?
  ((status == 0)) || tail -n 15 "$work"/*.log >&2 || true
  exec 2>/dev/null # The shell would announce each death.
  kill -KILL "${daemons[@]}" || true
  wait
  rm -rf "$work"
}
trap finish EXIT
trap 'exit 1' INT TERM

# start COMMAND... runs a daemon until the script ends.
start() {
  "$@" >"$work/$1.log" 2>&1 </dev/null &
  daemons+=($!)
}

# eventually WHAT COMMAND...
eventually() {
  local what=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "waited in vain until $what"
    sleep 0.3
  done
}

# cards RATE gives the second card that compute.f32. Its name is hostile, and it is first by type and
# file but last by address. The files only have to exist.
cards() {
  cat >"$work/script" <<END
device one
text device.name NVIDIA H100 80GB HBM3
text device.pci_address 0000:3b:00.0
text device.file /dev/zero
text device.nearest_cores 0-1
text link.two.kind nvlink
ceiling compute.f32 1e13
$(card_traits)
device two
text device.name 9 "odd" \x5c card, #1\x0a} \$(touch $work/ran) State=DOWN [é]
text device.pci_address 0000:c1:00.0
text device.file /dev/full
text device.nearest_cores 2-3
ceiling compute.f32 $1
$(card_traits)
END
  mv "$work/script" "$work/plugins/fake.so.script"
}

card_traits() {
  printf '%s\n' 'text device.kind discrete' 'int device.vendor_id 4318' 'text type.f32 native' \
    'text type.bf16 matrix' 'int memory.total_bytes 85017493504' 'real theory.compute.f32 2e13' \
    'ceiling memory.read 1e12' 'ceiling launch.latency 5e-6'
}

cd "$work"
hostname node1
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4.
ip address add 127.0.0.2/8 dev lo
mkdir plugins
cp "$build/tests/fakes/plugins/fake_plugin.so" plugins/fake.so
cards 1e13
export HOME=$work SONDE_PLUGIN_PATH=$work/plugins SONDE_BACKENDS=fake
