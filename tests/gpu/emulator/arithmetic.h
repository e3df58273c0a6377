// The instructions that touch only registers, as NVIDIA's "Parallel Thread Execution ISA" defines them.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <string>

#include "rules.h"

using Arithmetic = Lanes (*)(const Lanes &, const Lanes &, const Lanes &);

template <auto OPERATION> Lanes each_lane(const Lanes &a, const Lanes &b, const Lanes &c) {
    Lanes result;
    for (u32 lane = 0; lane < WARP; lane++) result[lane] = OPERATION(a[lane], b[lane], c[lane]);
    return result;
}

// The `count` parts of `a` times as many bytes of `b`, plus `sum`.
constexpr u64 dot(u64 a, u64 b, u64 sum, u32 count) {
    const u32 width = 32 / count;
    for (u32 i = 0; i < count; i++) sum += (a >> width * i) % (1 << width) * (b >> 8 * i & 255);
    return sum;
}

inline u32 ballot(const Lanes &holds) {
    u32 lanes = 0;
    for (u32 lane = 0; lane < WARP; lane++) lanes |= holds[lane] << lane;
    return lanes;
}

inline Lanes butterfly(const Lanes &values, const Lanes &distances, const Lanes &clamps) {
    require(clamps[0] == WARP - 1, "a shuffle within part of a warp is not emulated");
    Lanes result;
    for (u32 lane = 0; lane < WARP; lane++) result[lane] = values[lane ^ distances[lane] % WARP];
    return result;
}

inline Lanes everywhere(u64 value) {
    Lanes result;
    result.fill(value);
    return result;
}

#define EACH_LANE(expression)                                                                                \
    each_lane<[]([[maybe_unused]] u64 a, [[maybe_unused]] u64 b, [[maybe_unused]] u64 c) -> u64 {            \
        return (expression);                                                                                 \
    }>

// By opcode without its types, or with the part of its type that matters. The caller trims the result.
inline const std::map<std::string, Arithmetic> ARITHMETIC = {
    {"mov", EACH_LANE(a)},
    {"cvt.u", EACH_LANE(a)},
    {"cvta.to.global", EACH_LANE(a)},
    {"selp", EACH_LANE(c ? a : b)},
    {"add", EACH_LANE(a + b)},
    {"sub", EACH_LANE(a - b)},
    {"mul.lo", EACH_LANE(a *b)},
    {"mul.wide.u", EACH_LANE(a *b)},
    {"mad.lo", EACH_LANE(a *b + c)},
    {"div.u", EACH_LANE(b ? a / b : ~0ull)},
    {"min.u", EACH_LANE(std::min(a, b))},
    {"dp2a.lo.u", EACH_LANE(dot(a, b, c, 2))},
    {"dp4a.u", EACH_LANE(dot(a, b, c, 4))},
    {"and", EACH_LANE(a &b)},
    {"or", EACH_LANE(a | b)},
    {"xor", EACH_LANE(a ^ b)},
    {"not", EACH_LANE(~a)},
    {"shl", EACH_LANE(b < 64 ? a << b : 0)},
    {"shr.u", EACH_LANE(b < 64 ? a >> b : 0)},
    {"shf.l.wrap", EACH_LANE((b << 32 | a) << c % 32 >> 32)},
    {"popc", EACH_LANE(std::popcount(a))},
    {"clz.b32", EACH_LANE(std::countl_zero((u32)a))},
    {"setp.eq", EACH_LANE(a == b)},
    {"setp.ne", EACH_LANE(a != b)},
    {"setp.lt.u", EACH_LANE(a < b)},
    {"setp.le.u", EACH_LANE(a <= b)},
    {"setp.gt.u", EACH_LANE(a > b)},
    {"setp.ge.u", EACH_LANE(a >= b)},
    {"shfl.sync.bfly", butterfly},
    {"vote.sync.ballot", [](auto &holds, auto &, auto &) { return everywhere(ballot(holds)); }},
    {"vote.sync.any", [](auto &holds, auto &, auto &) { return everywhere(ballot(holds) != 0); }},
};
