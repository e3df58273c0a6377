// The card's inner loops. The Rust files beside this one lay out all that they read.
// After a change, run scripts/ptx.sh.

typedef unsigned int u32;
typedef unsigned long long u64;

// The lanes of a warp, the placements in a chunk, and the chunks in a block of a sheet.
constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = ~0u;

extern __shared__ __align__(16) u32 shared[];

// Packing: sheets.rs. A warp takes one part of the list for one sheet. A block's warps take the same part,
// so that they share its cache lines.

constexpr u32 NO_GROUP = ~0u;
constexpr u64 PADDING = ~0ull;

struct Sifting {
    const u64 *masks;
    const u32 *starts; // of each group's masks, and the end of the last
    const u64 *pins;   // each sheet's diagonals to avoid
    u32 *chunks;       // for each sheet and part: `measure` writes how many, and `pack` reads the first
    u32 *blocks;       // each is its chunks' groups, and then its planes
    u32 first_group, groups, sheets, planes;

    __device__ u32 sheet() const { return blockIdx.x * blockDim.y + threadIdx.y; }
    __device__ u32 &own_chunks() const { return chunks[sheet() * gridDim.y + blockIdx.y]; }
    __device__ u32 part_start(u32 part) const { return groups * part / gridDim.y; }

    // Gives each lane one of the masks from `at` on, and returns the lanes whose masks are kept.
    __device__ u32 sift(u32 at, u32 end, u64 avoid, u64 &mask) const {
        at += threadIdx.x;
        mask = at < end ? __ldg(masks + at) : PADDING;
        return __ballot_sync(ALL_LANES, at < end && (mask & avoid) == 0);
    }
};

extern "C" __global__ void measure(const Sifting sifting) {
    if (sifting.sheet() >= sifting.sheets) return;
    const u64 avoid = sifting.pins[sifting.sheet()];
    const u32 last = sifting.part_start(blockIdx.y + 1);
    u32 chunks = 0;
    for (u32 group = sifting.part_start(blockIdx.y); group < last; group++) {
        const u32 end = sifting.starts[group + 1];
        u32 kept = 0;
        u64 mask;
        for (u32 at = sifting.starts[group]; at < end; at += WARP) {
            kept += __popc(sifting.sift(at, end, avoid, mask));
        }
        chunks += (kept + WARP - 1) / WARP;
    }
    if (threadIdx.x == 0) sifting.own_chunks() = chunks;
}

// Bit i of lane j becomes bit j of lane i.
__device__ static u32 transpose(u32 word) {
#pragma unroll
    for (u32 width = WARP / 2; width > 0; width /= 2) {
        const u32 low_halves = ~0u / ((1 << width) + 1), other = __shfl_xor_sync(ALL_LANES, word, width);
        const bool is_high = threadIdx.x & width;
        const u32 own = is_high ? ~low_halves : low_halves;
        word = word & own | __funnelshift_l(other, other, is_high ? WARP - width : width) & ~own;
    }
    return word;
}

__device__ static void write_chunk(const Sifting &sifting, u32 chunk, u32 group, u64 mask) {
    const u32 lane = threadIdx.x, low = transpose(mask), high = transpose(mask >> 32);
    u32 *column = sifting.blocks + chunk / WARP * (1 + sifting.planes) * WARP + chunk % WARP;
    if (lane == 0) column[0] = group;
    if (lane < sifting.planes) column[(1 + lane) * WARP] = low;
    if (WARP + lane < sifting.planes) column[(1 + WARP + lane) * WARP] = high;
}

// Needs 16 bytes of shared memory a thread.
extern "C" __global__ void pack(const Sifting sifting) {
    constexpr u32 RING = 2 * WARP;
    if (sifting.sheet() >= sifting.sheets) return;
    const u64 avoid = sifting.pins[sifting.sheet()];
    const u32 lane = threadIdx.x, last = sifting.part_start(blockIdx.y + 1);
    u64 *ring = (u64 *)shared + threadIdx.y * RING;
    u32 chunk = sifting.own_chunks();

    for (u32 group = sifting.part_start(blockIdx.y); group < last; group++) {
        const u32 end = sifting.starts[group + 1];
        for (u32 at = sifting.starts[group], kept = 0, written = 0;; written += WARP) {
            u64 mask;
            for (; at < end && kept < written + WARP; at += WARP) {
                const u32 lanes = sifting.sift(at, end, avoid, mask);
                if (lanes >> lane & 1) ring[(kept + __popc(lanes & ((1u << lane) - 1))) % RING] = mask;
                kept += __popc(lanes);
            }
            if (kept <= written) break;
            __syncwarp();
            mask = written + lane < kept ? ring[(written + lane) % RING] : PADDING;
            __syncwarp();
            write_chunk(sifting, chunk++, sifting.first_group + group, mask);
        }
    }
    if (blockIdx.y + 1 < gridDim.y) return;
    for (; chunk % WARP != 0; chunk++) write_chunk(sifting, chunk, NO_GROUP, PADDING);
}

// Joining: joins.rs, and plan.rs for the layout of a branch. A block of threads takes one block of a
// sheet at a time, and a lane one chunk. The warps share out the branch's entries, and then its bundles.

// An entry is a word for each lane, in shared memory.
constexpr u32 ENTRY_BYTES = 4 * WARP;
// A branch's bundles come cut into this many shares. The warps of a block divide it.
constexpr u32 SHARES = 32;

// One branch of a plan against its sheet.
struct Order {
    const uint4 *branch;
    const u32 *sheet;
    u32 *table; // by walked group, then lane group
    unsigned short squares, triple_quads, lane_groups, weight;
    u32 cuts_at, squares_at, blocks, planes;
};

struct Joining {
    const Order *orders;
    u64 *totals; // a pair for each thread of a block
};

// A dot product picks an entry's number out of a word and makes it an address, all in one instruction.
struct Entries {
    u32 own = __cvta_generic_to_shared(shared + threadIdx.x);

    __device__ static u32 &at(u32 address) { return *(u32 *)__cvta_shared_to_generic(address); }
    __device__ u32 &operator[](u32 entry) const { return at(own + entry * ENTRY_BYTES); }

    __device__ u32 of_byte(u32 word, u32 byte) const {
        asm("dp4a.u32.u32 %0, %0, %1, %2;" : "+r"(word) : "r"(ENTRY_BYTES << 8 * byte), "r"(own));
        return at(word);
    }

    __device__ u32 of_half(u32 word, u32 half) const {
        asm("dp2a.lo.u32.u32 %0, %0, %1, %2;" : "+r"(word) : "r"(ENTRY_BYTES << 8 * half), "r"(own));
        return at(word);
    }

    __device__ u32 product(u32 triple) const {
        return of_byte(triple, 0) & of_byte(triple, 1) & of_byte(triple, 2);
    }
    __device__ u32 safe_pairs(u32 leaf) const { return __popc(of_half(leaf, 0) & of_half(leaf, 1)); }
};

// Leaves read products only, so a warp may start on the next block's squares while others finish this one.
__device__ static void fill_entries(const Order &order, const Entries entries, u32 column) {
#pragma unroll 1
    for (u32 i = threadIdx.y; i < order.squares; i += blockDim.y) {
        const u32 planes = __ldg((const u32 *)order.branch + (order.squares_at + i));
        const u32 falling = column + (planes & 0xffff), rising = column + (planes >> 16);
        entries[1 + i] = ~(__ldg(order.sheet + falling) | __ldg(order.sheet + rising));
    }
    __syncthreads();
#pragma unroll 1
    for (u32 i = threadIdx.y; i < order.triple_quads; i += blockDim.y) {
        const uint4 triples = __ldg(order.branch + i);
        const u32 products[] = {entries.product(triples.x), entries.product(triples.y),
                                entries.product(triples.z), entries.product(triples.w)};
        for (u32 j = 0; j < 4; j++) entries[1 + order.squares + 4 * i + j] = products[j];
    }
    __syncthreads();
}

// Calls `credit` with the table's row and the safe pairs of each of this warp's bundles.
// Unrolling or loading ahead takes more than 32 registers, and so halves the warps that hide the waiting.
template <class Credit>
__device__ static void walk(const Order &order, const Entries entries, Credit credit) {
    const uint2 *pairs = (const uint2 *)order.branch;
    const u32 shares = SHARES >> (31 - __clz(blockDim.y)), cut = order.cuts_at + threadIdx.y * shares;
    const uint2 first = __ldg(pairs + cut);
    const u32 last_bundle = __ldg(pairs + (cut + shares)).x;
#pragma unroll 1
    for (u32 bundle_at = first.x, quad_at = first.y; bundle_at < last_bundle; bundle_at++) {
        const uint2 bundle = __ldg(pairs + bundle_at);
        u32 count = 0;
#pragma unroll 1
        do {
            const uint4 quad = __ldg(order.branch + quad_at++);
            count += entries.safe_pairs(quad.x) + entries.safe_pairs(quad.y);
            count += entries.safe_pairs(quad.z) + entries.safe_pairs(quad.w);
        } while (quad_at < bundle.y);
        credit(bundle.x, count);
    }
}

// atomicAdd would not know that the cell is in global memory, and would take a slower instruction.
__device__ static void add_to_cell(u32 *cell, u32 count) {
    asm volatile("red.global.add.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(cell)), "r"(count));
}

// The light colour adds its counts to the table. The heavy one multiplies them by it, and adds the two
// halves of each sum to `totals`.
//
// A light cell is at most the product of two groups for each member of its unit, which mod.rs keeps below
// 2^32. A branch has fewer than 2^23 leaves, so a thread's sum for a block is less than 2^5 * 2^23 * 2^32.
template <bool HEAVY> __device__ static void join_blocks(const Order &stored, u64 *totals) {
    const Entries entries{};
    if (threadIdx.y == 0) entries[0] = 0;

    for (u32 block = blockIdx.y; block < stored.blocks; block += gridDim.y) {
        // Reading it again for each block frees enough registers that none spills.
        const Order order = stored;
        const u32 column = block * (1 + order.planes) * WARP + threadIdx.x,
                  group = __ldg(order.sheet + column);
        const bool is_wanted = group < order.lane_groups;
        if (!__any_sync(ALL_LANES, is_wanted)) break;
        fill_entries(order, entries, column);

        if (!HEAVY) {
            walk(order, entries, [&](u32 row, u32 count) {
                if (count != 0 && is_wanted) add_to_cell(order.table + (row + group), count);
            });
            continue;
        }
        // A cell is multiplied a bundle after it is asked for, so that nothing waits for it.
        u64 sum = 0;
        u32 cell = 0, last_count = 0;
        walk(order, entries, [&](u32 row, u32 count) {
            sum += (u64)last_count * cell;
            last_count = is_wanted ? count : 0;
            if (last_count != 0) cell = __ldg(order.table + (row + group));
        });
        sum = (sum + (u64)last_count * cell) * order.weight;
        u64 *total = totals + (threadIdx.y * 2 * WARP + threadIdx.x);
        if ((u32)sum != 0) atomicAdd(total, (u32)sum);
        if (sum >> 32 != 0) atomicAdd(total + WARP, sum >> 32);
    }
}

// With 32 registers a thread, any card has room for all the warps that it can hold. scripts/ptx.sh sets that
// limit.
extern "C" __global__ void join_light(const Joining joining) {
    join_blocks<false>(joining.orders[blockIdx.x], joining.totals);
}

extern "C" __global__ void join_heavy(const Joining joining) {
    join_blocks<true>(joining.orders[blockIdx.x], joining.totals);
}

// Folding and weighing: tables.rs. Sums are taken in 64 bits. One that does not fit a cell stays at
// `OVERFLOWED`, which `weigh` reports.

constexpr u32 OVERFLOWED = ~0u;
constexpr u32 NO_SOURCE = 0xffff;

struct Matrix {
    u32 *cells;
    u32 rows, columns;

    __device__ u32 &operator()(u32 row, u32 column) const {
        u32 *cell = cells + (row * columns + column);
        __builtin_assume(__isGlobal(cell));
        return *cell;
    }
};

struct Folding {
    Matrix source, target;
};

struct Foldings {
    const Folding *units;
    const u32 *starts;  // of each target row's terms, and the end of the last
    const uint2 *terms; // a source row, and where its map starts
    const u32 *maps;    // a source column for each target column
};

// A thread takes one cell of the target.
extern "C" __global__ void fold(const Foldings foldings) {
    const Folding unit = foldings.units[blockIdx.z];
    const u32 row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * WARP + threadIdx.x;
    if (row >= unit.target.rows || column >= unit.target.columns) return;

    u64 sum = unit.target(row, column);
#pragma unroll 1
    for (u32 i = foldings.starts[row]; i < foldings.starts[row + 1]; i++) {
        const uint2 term = foldings.terms[i];
        const u32 source = foldings.maps[term.y + column];
        if (source != NO_SOURCE) sum += unit.source(term.x, source);
    }
    unit.target(row, column) = min(sum, (u64)OVERFLOWED);
}

struct Weighing {
    Matrix counts;
    u32 *weighted;
    u32 weights_at, weight_shift;
};

struct Weighings {
    const Weighing *units;
    const u32 *weights; // for each unit, those of its rows and then of its columns
    u32 *overflow;
};

// Transposes the counts times their weights, and leaves them zero for the next unit.
// Needs 32 * 33 words of shared memory.
extern "C" __global__ void weigh(const Weighings weighings) {
    const Weighing unit = weighings.units[blockIdx.z];
    const Matrix counts = unit.counts, weighted{unit.weighted, counts.columns, counts.rows};
    const u32 *weights = weighings.weights + unit.weights_at;
    const u32 top = blockIdx.y * WARP, left = blockIdx.x * WARP, x = threadIdx.x;
    if (top >= counts.rows || left >= counts.columns) return;

#pragma unroll 1
    for (u32 y = threadIdx.y; y < WARP && top + y < counts.rows && left + x < counts.columns;
         y += blockDim.y) {
        // side.rs has the same rule.
        const u32 weight = (weights[top + y] * weights[counts.rows + left + x] + 1) / 2 << unit.weight_shift;
        const u64 product = (u64)counts(top + y, left + x) * weight;
        if (product >= OVERFLOWED) *weighings.overflow = 1;
        shared[y * (WARP + 1) + x] = product;
        counts(top + y, left + x) = 0;
    }
    __syncthreads();
#pragma unroll 1
    for (u32 y = threadIdx.y; y < WARP && left + y < counts.columns && top + x < counts.rows;
         y += blockDim.y) {
        weighted(left + y, top + x) = shared[x * (WARP + 1) + y];
    }
}
