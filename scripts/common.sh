# shellcheck shell=bash
# Set-up that the scripts share. Everything that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What a program needs to link with an installed Orrery.
linking_packages=(
  g++ pkg-config libcaf-dev libcapnp-dev libcsv-dev libfmt-dev libhwloc-dev libsimdjson-dev
  libssl-dev libxxhash-dev libyaml-cpp-dev zlib1g-dev
)

build_packages=(
  "${linking_packages[@]}" meson ninja-build capnproto doctest-dev libboost-dev libcli11-dev
  libeigen3-dev libhowardhinnant-date-dev libjs-chart.js nlohmann-json3-dev robin-map-dev
)

# shellcheck disable=SC2034 # The scripts that run tests use it.
test_packages=(gdb iproute2 openssl chromium python3-jsonschema)

# shellcheck disable=SC2034 # Likewise.
python_packages=(python3-dev python3-venv)

# shellcheck disable=SC2034 # Likewise.
lint_packages=(
  clang-format clang-tidy libclang-rt-14-dev shellcheck jq flake8 mypy python3-typeshed python3-numpy
)

# Installs those of the named Debian packages that are missing.
install_missing() {
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null
} >&2

# Puts Debian's promtool on the path. Its package is only unpacked: installing it starts a server.
use_promtool() {
  local folder=$root/build-tools as_root=()
  PATH=$PATH:$folder/usr/bin
  command -v promtool >/dev/null && return
  mkdir -p "$folder"
  ((EUID == 0)) || as_root=(sudo)
  (
    cd "$folder" || exit
    apt-get download -qq prometheus 2>/dev/null ||
      { "${as_root[@]}" apt-get update -qq && apt-get download -qq prometheus; }
    dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
    rm prometheus_*.deb
  )
} >&2

# share_objects CHECKOUT: from here on, builds of CHECKOUT share objects with those of other
# checkouts. Meson uses ccache once it is installed. -Werror changes no object.
share_objects() {
  install_missing ccache
  export CCACHE_DIR=$root/build-cache CCACHE_BASEDIR=$1 CCACHE_NOHASHDIR=1 CCACHE_IGNOREOPTIONS=-Werror
}

# configure FOLDER [MESON_OPTION...]: sets a build folder up, unless it is already.
configure() {
  local folder=$root/$1 log
  shift
  install_missing "${build_packages[@]}"
  [[ -f $folder/build.ninja ]] && return
  log=$(meson setup "$folder" "$root" -Dunity=on "$@" 2>&1) || { echo "$log"; return 1; }
} >&2

# build FOLDER [TARGET...]: brings it up to date, silently if there is nothing to do.
build() {
  local folder=$root/$1
  shift
  configure "${folder#"$root"/}"
  if [[ $(ninja -C "$folder" -n "$@") != *"no work to do"* ]]; then
    ninja -C "$folder" "$@"
  fi
} >&2

# fit_stacks ARGUMENT...: runs tools/accuracy/stacks.py, with the Python that has Debian's NumPy.
fit_stacks() {
  install_missing python3-numpy
  /usr/bin/python3 -B "$root/tools/accuracy/stacks.py" "$@"
}
