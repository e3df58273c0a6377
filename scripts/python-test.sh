#!/usr/bin/env bash
# Builds the Python wheel, installs it in a fresh virtual environment outside the checkout, and tests and lints
# it there. After `cargo test` it compiles only PyO3, NumPy's bindings and the package's own crate.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv --without-pip "$work/venv"
pip=(python3 -m pip --python "$work/venv/bin/python" --quiet --disable-pip-version-check)
"${pip[@]}" install --no-compile maturin mypy pandas pytest ruff tqdm types-tqdm
bin=$work/venv/bin

"$bin/ruff" check --no-cache python
"$bin/ruff" format --no-cache --check python

# Optimising these would take longer than these tests do without it.
unoptimised=()
for crate in fastqueens num-complex num-integer matrixmultiply ndarray numpy \
    pyo3 pyo3-build-config pyo3-ffi pyo3-macros pyo3-macros-backend target-lexicon; do
    unoptimised+=(--config "profile.dev.package.$crate.opt-level=0")
done
# Clippy lints as it compiles, which spares it a pass of its own over the dependencies.
RUSTC_WRAPPER=clippy-driver "$bin/maturin" build --quiet --profile dev "${unoptimised[@]}" --out "$work" -- -D warnings
"${pip[@]}" install --no-compile "$work"/fastqueens-*-abi3-*.whl

cd "$work"
export PYTHONDONTWRITEBYTECODE=1
"$bin/pytest" --quiet -p no:cacheprovider "$checkout/python/tests"
"$bin/mypy" --strict --config-file "$checkout/pyproject.toml" "$checkout"/python/{fastqueens,tests}
"$bin/stubtest" fastqueens._native
