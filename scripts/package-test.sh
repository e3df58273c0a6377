#!/usr/bin/env bash
# Installs the command from a `cargo package` archive and uses it outside the checkout. Then runs the
# README's example in a crate that takes the library without its default features.
set -euo pipefail
cd "$(dirname "$0")/.."
# Sharing the debug build's dependencies, and leaving our own crate unoptimised, keeps this quick.
export CARGO_TARGET_DIR=$PWD/target
unoptimised=(--config profile.dev.package.queens.opt-level=0)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -f target/package/queens-*.crate
cargo package --quiet --no-verify --allow-dirty
mkdir "$work/queens"
tar -xzf target/package/queens-*.crate -C "$work/queens" --strip-components 1
cd "$work"

cargo install "${unoptimised[@]}" --quiet --debug --locked --path queens --root installed
[ "$(installed/bin/queens count 14)" = 365596 ]
[ "$(installed/bin/queens list 6 --format columns --limit 1)" = "1 3 5 0 2 4" ]

cargo new --quiet --vcs none user
cd user
cp ../queens/Cargo.lock .
echo 'queens = { path = "../queens", default-features = false }' >>Cargo.toml
sed -n '/^\[profile.dev\]/,$p' ../queens/Cargo.toml.orig >>Cargo.toml
awk '/^```/ { inside = /rust/; next } inside' ../queens/README.md >src/main.rs
cargo run "${unoptimised[@]}" --quiet
if cargo tree --edges normal --prefix none | grep -E '^(clap|indicatif|libloading|plotters) '; then
    echo "the library alone must not need these" >&2
    exit 1
fi
echo "the package installs, and the library stands alone"
