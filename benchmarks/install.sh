#!/bin/sh
# Installs the package with pip, from a wheel and from git, and runs the demo in an empty directory.
# Usage: install.sh [PYTHON], where PYTHON is 3.14 or later and defaults to python3.
set -eu
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
cd "$scratch"  # outside the repository, .python-version does not affect a pyenv shim
python=${1:-python3}
trap 'kill "${demo:-}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
"$python" --version
"$python" -m venv builder
builder/bin/pip wheel --quiet --no-deps --wheel-dir "$scratch" "$repository"

for package in "$scratch"/plainact-*.whl "git+file://$repository"; do
    rm -rf "$scratch/new" && mkdir -p "$scratch/new/empty" && cd "$scratch/new/empty"
    "$python" -m venv ../venv
    ../venv/bin/pip install --quiet --constraint "$repository/constraints.txt" "$package"
    ../venv/bin/plainact demo --port 0 >../log 2>&1 &
    demo=$!
    until address=$(grep -o 'http://[0-9.:]*' ../log); do
        kill -0 "$demo" 2>/dev/null || { cat ../log; exit 1; }
        sleep 1
    done
    for page in / /explorer /docs; do
        curl --silent --show-error --fail --noproxy '*' --output ../page "$address$page"
        grep -q '<script' ../page
    done
    kill "$demo"
    echo "works: $package"
done
