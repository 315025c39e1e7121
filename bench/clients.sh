# shellcheck shell=bash
# Sets `clients` to the folder of the programs in python/requirements/clients.txt, and of vLLM.
# ORRERY_CLIENTS names the bin folder of another environment that has them.

clients=${ORRERY_CLIENTS:-}
if [[ -z $clients ]]; then
  # shellcheck source=scripts/venv.sh
  source "$(dirname "${BASH_SOURCE[0]}")/../scripts/venv.sh"
  "$root/scripts/python" --engines -c ''
  install_requirements "$root/build/vllm-venv" clients
  clients=$root/build/vllm-venv/bin
fi
export VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 VLLM_HOST_IP=127.0.0.1 HF_HUB_OFFLINE=1
