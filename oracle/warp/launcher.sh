#!/bin/sh
# wrp-warp in a checkout. It takes $WRP_WARP_PYTHON, or the caller's Python if that has Warp 1.13 or later, and
# otherwise the project's own environment, which it installs if need be.
set -eu
bin=$(dirname "$(readlink -f "$0")")
root=$(readlink -f "$bin/@TO_ROOT@")

has_warp() {
    "$1" -c 'import warp; exit([int(part) for part in warp.__version__.split(".")[:2]] < [1, 13])' >/dev/null 2>&1
}

if [ -n "${WRP_WARP_PYTHON:-}" ] && [ "$WRP_WARP_PYTHON" != none ]; then
    python=$WRP_WARP_PYTHON
    has_warp "$python" || { echo "wrp-warp: \$WRP_WARP_PYTHON is $python, which has no Warp 1.13 or later" >&2 && exit 2; }
elif has_warp python3; then
    python=python3
else
    "$root/ci/setup" warp >&2 || exit 2
    python=$root/build/warp-venv/bin/python
fi
WRP=$bin/wrp PYTHONPATH=$root/oracle/warp${PYTHONPATH:+:$PYTHONPATH} exec "$python" -m wrp_warp "$@"
