// What every part of the emulator shares.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

using u32 = uint32_t;
using u64 = uint64_t;

constexpr u32 WARP = 32, ALL_LANES = ~0u;

// A register of each lane of a warp. Narrower values are extended with zeroes.
using Lanes = std::array<u64, WARP>;

// A card would give wrong answers now and then. This stops at once.
inline void require(bool holds, std::string_view rule) {
    if (holds) [[likely]]
        return;
    fprintf(stderr, "emulated GPU: %.*s\n", (int)rule.size(), rule.data());
    abort();
}
