#!/bin/sh
# wrp-report in a checkout. It installs Jinja2 and Matplotlib into the project's own environment if need be.
set -eu
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/@TO_ROOT@")
"$root/ci/setup" reports >&2 || exit 2
PYTHONPATH=$root/reports exec "$root/build/venv/bin/python" -m wrp_reports "$@"
