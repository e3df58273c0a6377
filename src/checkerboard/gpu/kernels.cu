// The card's inner loops. Everything that they read is laid out by batch.rs and program.rs.
// After a change, run scripts/ptx.sh.

typedef unsigned int u32;
typedef unsigned long long u64;

// A warp takes one block of a sheet, and each of its lanes a chunk of 32 placements.
constexpr u32 WARP = 32;

// One branch of a plan against its sheet. batch.rs has the same struct.
struct Join {
    const uint4 *quads; // followed by the squares and the products
    const u32 *sheet;   // each block is its chunks' groups, and then its planes
    u32 *table;         // by walked group, then lane group
    u32 quad_count, square_count, product_count;
    u32 blocks, planes, lane_groups, weight, unused;
};

// One unit's light table on its way to the heavy colour. batch.rs has the same struct.
struct Weighing {
    u32 *counts, *weighted;
    const u32 *weights; // of the rows, then of the columns
    u32 rows, columns;
};

// A join's entries, a word for each lane. Entry 0 is empty.
extern __shared__ u32 entries[];

struct Wide {
    u64 low, high;

    __device__ void add(u64 value) {
        low += value;
        high += low < value;
    }
};

__device__ static void fill_entries(const Join &join, const u32 *planes) {
    const u32 lane = threadIdx.x, warp = threadIdx.y, warps = blockDim.y;
    const u32 *squares = (const u32 *)(join.quads + join.quad_count);
    const u32 *products = squares + join.square_count;
    u32 *own = entries + lane;

    for (u32 i = warp; i < join.square_count; i += warps) {
        const u32 pair = __ldg(squares + i);
        own[(1 + i) * WARP] = ~(__ldg(planes + (pair & 0xffff) * WARP) | __ldg(planes + (pair >> 16) * WARP));
    }
    __syncthreads();
    for (u32 i = warp; i < join.product_count; i += warps) {
        u32 pair = __ldg(products + i), safe = ~0u;
        // Going back to the squares saves waiting for another warp to make the shorter product.
        if ((pair & 0xffff) > join.square_count) {
            safe = own[(pair >> 16) * WARP];
            pair = __ldg(products + (pair & 0xffff) - join.square_count - 1);
        }
        own[(1 + join.square_count + i) * WARP] =
            safe & own[(pair & 0xffff) * WARP] & own[(pair >> 16) * WARP];
    }
    __syncthreads();
}

__device__ static u32 safe_pairs(const u32 *own, u32 leaf) {
    return __popc(own[(leaf & 0xfff) * WARP] & own[(leaf >> 12 & 0xfff) * WARP]);
}

// The light colour adds its counts to the table. The heavy one multiplies them by it, and returns the sum.
//
// A light quarter has at most 8 queens, so a cell is at most 8! * 8!, which fits 32 bits even when weighted.
// A branch has fewer than 2^23 leaves, so a block adds less than 2^5 * 2^23 * 2^32 to a thread's sum.
template <bool HEAVY> __device__ static Wide run_join(const Join &join) {
    const u32 lane = threadIdx.x, warp = threadIdx.y, warps = blockDim.y;
    const u32 first = join.quad_count * warp / warps, end = join.quad_count * (warp + 1) / warps;
    const u32 *own = entries + lane;
    if (warp == 0) entries[lane] = 0;

    Wide total = {0, 0};
    for (u32 block = blockIdx.y; block < join.blocks; block += gridDim.y) {
        const u32 *chunks = join.sheet + (u64)block * (1 + join.planes) * WARP;
        if (__ldg(chunks) >= join.lane_groups) break;
        const u32 lane_group = __ldg(chunks + lane);
        const bool is_wanted = lane_group < join.lane_groups;
        fill_entries(join, chunks + WARP + lane);

        u64 sum = 0;
        u32 count = 0;
        for (u32 i = first; i < end; i++) {
            const uint4 quad = __ldg(join.quads + i);
            count += safe_pairs(own, quad.x) + safe_pairs(own, quad.y);
            count += safe_pairs(own, quad.z) + safe_pairs(own, quad.w);
            if (quad.z >> 24 == 0 && i + 1 < end) continue;
            if (count != 0 && is_wanted) {
                u32 *cell = join.table + (quad.x >> 24 | quad.y >> 24 << 8) * join.lane_groups + lane_group;
                if (HEAVY) {
                    sum += (u64)count * __ldg(cell);
                } else {
                    atomicAdd(cell, count);
                }
            }
            count = 0;
        }
        total.add(sum * join.weight);
        __syncthreads();
    }
    return total;
}

extern "C" __global__ void __launch_bounds__(1024) join_light(const Join *joins) {
    const Join join = joins[blockIdx.x];
    run_join<false>(join);
}

// Adds to `totals`, a 128-bit sum for each lane. Needs 16 bytes of shared memory a thread.
extern "C" __global__ void __launch_bounds__(1024) join_heavy(const Join *joins, Wide *totals) {
    const Join join = joins[blockIdx.x];
    Wide total = run_join<true>(join);

    const u32 lane = threadIdx.x;
    Wide *sums = (Wide *)entries;
    __syncthreads();
    sums[threadIdx.y * WARP + lane] = total;
    __syncthreads();
    if (threadIdx.y != 0) return;
    for (u32 warp = 1; warp < blockDim.y; warp++) {
        total.add(sums[warp * WARP + lane].low);
        total.high += sums[warp * WARP + lane].high;
    }
    if (total.low != 0) total.high += atomicAdd(&totals[lane].low, total.low) + total.low < total.low;
    if (total.high != 0) atomicAdd(&totals[lane].high, total.high);
}

// Transposes the counts times their weights, and leaves them zero for the next unit.
// Needs 32 * 33 words of shared memory.
extern "C" __global__ void weigh(const Weighing *units) {
    const Weighing unit = units[blockIdx.z];
    const u32 top = blockIdx.y * WARP, left = blockIdx.x * WARP, x = threadIdx.x;
    if (top >= unit.rows || left >= unit.columns) return;

    for (u32 y = threadIdx.y; y < WARP && top + y < unit.rows && left + x < unit.columns; y += blockDim.y) {
        u32 *cell = unit.counts + (top + y) * unit.columns + left + x;
        entries[y * (WARP + 1) + x] = *cell * min(unit.weights[top + y], unit.weights[unit.rows + left + x]);
        *cell = 0;
    }
    __syncthreads();
    for (u32 y = threadIdx.y; y < WARP && left + y < unit.columns && top + x < unit.rows; y += blockDim.y) {
        unit.weighted[(left + y) * unit.rows + top + x] = entries[x * (WARP + 1) + y];
    }
}
