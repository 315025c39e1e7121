# shellcheck shell=bash
# Python environments for the scripts. Everything that it prints goes to standard error.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

venv=$root/build/venv

# install_requirements VENV NAME [PIP_OPTION...]: python/requirements/NAME.txt, unless it is there.
# The file pins every package, those that others need too.
install_requirements() {
  local folder=$1 file=$root/python/requirements/$2.txt installed=$1/installed-$2.txt
  shift 2
  cmp -s "$file" "$installed" && return
  echo "Installing ${file#"$root"/}"
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
    --requirement "$file" "$@"
  cp "$file" "$installed"
} >&2

# Makes build/venv, and has the build folder compile the module for it.
configure_python() {
  local log
  install_missing "${python_packages[@]}"
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  install_requirements "$venv" base
  configure build
  grep -q python-module "$root/build/build.ninja" && return
  # Meson takes only the options that it has read, so an older folder is brought up to date first.
  log=$(ninja -C "$root/build" build.ninja &&
    meson setup --reconfigure "$root/build" "$root" -Dpython="$venv/bin/python" -Db_staticpic=true) ||
    { echo "$log"; return 1; }
} >&2

# add_package VENV: builds the module, and gives VENV `import orrery` and the `orrery` command.
# Its files are links into the checkout, so an edit needs no install. VENV has Debian's Python version.
add_package() {
  local site
  configure_python
  build build python-module
  site=$(echo "$1"/lib/python3.*/site-packages)
  cp -rsn "$root/python/orrery" "$site"
  cp -sn "$root"/build/python/_core.*.so "$site/orrery"
  find "$site/orrery" -xtype l -delete
  # vLLM finds the platform that runs without a GPU by this entry point of pyproject.toml.
  mkdir -p "$site/orrery_sim-0.dist-info"
  printf 'Metadata-Version: 2.1\nName: orrery-sim\nVersion: 0\n' >"$site/orrery_sim-0.dist-info/METADATA"
  printf '[vllm.platform_plugins]\norrery = orrery.engines.vllm:platform_plugin\n' \
    >"$site/orrery_sim-0.dist-info/entry_points.txt"
  [[ -x $1/bin/orrery ]] && return
  printf '#!/usr/bin/env bash\nexec %q -P -m orrery "$@"\n' "$1/bin/python" >"$1/bin/orrery"
  chmod +x "$1/bin/orrery"
} >&2

# make_torch_venv VENV [PACKAGE==VERSION...]: gives it Python 3.11, PyTorch for the CPU, and packages
# that are built for that. PyPI's build needs gigabytes of CUDA, so they come from conda-forge or,
# without micromamba, from PyTorch's own index.
make_torch_venv() {
  local version=2.13.0 conda=$1-torch
  [[ -f $1/has-torch-$version ]] && return
  echo "Installing PyTorch $version"
  if command -v micromamba >/dev/null; then
    # OpenBLAS is a tenth the size of MKL.
    micromamba create --yes --quiet --prefix "$conda" --override-channels --channel conda-forge \
      python=3.11 "pytorch=$version=cpu_generic*" "${@:2}"
    "$conda/bin/python" -m venv --clear --system-site-packages "$1"
  else
    install_missing python3-venv
    /usr/bin/python3 -m venv --clear "$1"
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
      --index-url https://download.pytorch.org/whl/cpu "torch==$version" "${@:2}"
  fi
  touch "$1/has-torch-$version"
} >&2
