#!/usr/bin/env bash
# Checks that the code compiles for Windows and macOS, and tests NEON under emulation. Says what it skips.
#
# With micromamba, it uses conda-forge's build of the oldest Rust that we support, and so checks that too.
# Otherwise it asks rustup for the targets. NEON needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross
# and qemu-user-static.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=$PWD/target/cross

arm=aarch64-unknown-linux-gnu
checked=(x86_64-pc-windows-msvc aarch64-apple-darwin)

if command -v micromamba >/dev/null; then
    oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    packages=("rust=$oldest")
    for target in "$(rustc --print host-tuple)" $arm "${checked[@]}"; do
        packages+=("rust-std-$target=$oldest")
    done
    toolchain=$CARGO_TARGET_DIR/rust-$oldest
    [ -d "$toolchain" ] ||
        micromamba create --quiet --yes --no-deps --channel conda-forge --prefix "$toolchain" "${packages[@]}" ||
        true
    PATH=$toolchain/bin:$PATH
else
    rustup target add $arm "${checked[@]}" || true
fi

has_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }
# Optimising would take longer than these few tests do without it.
plain_cargo() {
    cargo --config profile.dev.opt-level=0 --config 'profile.dev.package."*".opt-level=0' \
        --config profile.dev.debug=false --config 'build.rustflags=["-Dwarnings"]' "$@"
}

for target in "${checked[@]}"; do
    if has_target "$target"; then
        plain_cargo check --quiet --locked --target "$target"
        echo "$(rustc --version) compiles it for $target"
    else
        echo "SKIPPED: $target, whose standard library could not be installed"
    fi
done

if ! has_target $arm || ! command -v aarch64-linux-gnu-gcc >/dev/null || ! command -v qemu-aarch64-static >/dev/null; then
    echo "SKIPPED: the NEON tests, which need the target $arm, its linker and qemu"
    exit
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64-static -L /usr/aarch64-linux-gnu"
plain_cargo test --quiet --locked --target $arm --no-default-features --lib simd:: | tee "$CARGO_TARGET_DIR/neon.log"
grep -q 'ok\. [1-9][0-9]* passed' "$CARGO_TARGET_DIR/neon.log"
