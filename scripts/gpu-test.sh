#!/usr/bin/env bash
# Runs the GPU tests on a card. With --emulate, runs the small ones on the processor instead, through a
# stand-in driver; that needs a C++20 compiler and Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" = --emulate ]; then
    mkdir -p target/emulator
    c++ -std=c++20 -O3 -march=native -Wall -Wextra -Werror -shared -fPIC tests/gpu/emulator/driver.cpp \
        -o target/emulator/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/target/emulator cargo test --lib --test gpu -- --ignored gpu::tests::small_ small_counts small_estimates emulated_
else
    cargo test --release --lib --test gpu -- --ignored --test-threads 1 gpu::tests:: small_counts small_estimates large_counts
    for tool in memcheck racecheck initcheck synccheck; do
        for job in "17 --method checkerboard" "18 --method slide"; do
            # shellcheck disable=SC2086
            compute-sanitizer --tool $tool --error-exitcode 1 target/release/queens count $job --device gpu
        done
    done
fi
