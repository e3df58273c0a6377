// A stand-in for libcuda.so that runs the real kernel source on the processor, a fibre a thread.
// It checks the host code and the kernels' logic. It says nothing about the PTX, a real driver or speed.
//
// FAKE_CARDS and FAKE_MEMORY say what it has. From launch number FAKE_FAIL_AT on, every call fails.
// With FAKE_WRONG set, results come back wrong. An access to what no one allocated aborts.

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
static thread_local uint4 threadIdx, blockIdx, blockDim, gridDim;
static void __syncthreads();
template <class T> static T __ldg(const T *from) { return *from; }
template <class T> static T atomicAdd(T *to, T value) {
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}
using std::min;
#define __popc __builtin_popcount
#define __device__
#define __global__
#define __launch_bounds__(...)
#define __shared__ __thread

#include "../../src/checkerboard/gpu/kernels.cu"

namespace {

enum Status { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, ILLEGAL_ADDRESS = 700 };
constexpr unsigned DEFAULT_SHARED = 48 << 10, MOST_SHARED = 227 << 10, PAGE = 4096, STACK = 32 << 10;
constexpr int JUNK = 0xab;

u64 setting(const char *name, u64 otherwise) { return getenv(name) ? std::stoull(getenv(name)) : otherwise; }

void require(bool holds, const char *rule) {
    if (holds) return;
    fprintf(stderr, "fake driver: %s\n", rule);
    abort();
}

struct Function {
    std::string name;
    unsigned shared_limit = DEFAULT_SHARED;
};

struct Card {
    std::mutex mutex;
    std::map<char *, size_t> buffers;
    size_t used = 0;
} cards[8];

thread_local Card *current;
std::atomic<u64> launches;

Status health() { return launches >= setting("FAKE_FAIL_AT", -1) ? ILLEGAL_ADDRESS : OK; }

void require_on_card(const void *address, size_t bytes) {
    std::lock_guard lock(current->mutex);
    auto after = current->buffers.upper_bound((char *)address);
    require(after != current->buffers.begin(), "an address is not on this card");
    auto [start, length] = *--after;
    require((char *)address + bytes <= start + length, "an address is not on this card");
}

// The threads of one block, which take turns from one barrier to the next.
struct Block {
    ucontext_t scheduler;
    std::vector<ucontext_t> threads{1024};
    std::vector<char> stacks = std::vector<char>(1024 * STACK);
    std::function<void()> kernel;
    unsigned running, finished;

    void start(unsigned thread);
    void run();
};
thread_local Block block;

void Block::start(unsigned thread) {
    getcontext(&threads[thread]);
    threads[thread].uc_stack = {&stacks[thread * STACK], 0, STACK};
    threads[thread].uc_link = &scheduler;
    makecontext(&threads[thread], +[] { block.kernel(), block.finished++; }, 0);
}

void Block::run() {
    const unsigned count = blockDim.x * blockDim.y;
    for (unsigned i = 0; i < count; i++) start(i);
    // Going both ways exposes a missing barrier whichever thread it would have held back.
    const bool backwards = (blockIdx.x + blockIdx.y) % 2;
    for (finished = 0; finished == 0;) {
        for (unsigned i = 0; i < count; i++) {
            running = backwards ? count - 1 - i : i;
            threadIdx = {running % blockDim.x, running / blockDim.x, 0, 0};
            swapcontext(&scheduler, &threads[running]);
        }
    }
    require(finished == count, "only some threads reached a barrier");
}

} // namespace

alignas(16) __thread u32 entries[(MOST_SHARED + PAGE) / 4];

static void __syncthreads() { swapcontext(&block.threads[block.running], &block.scheduler); }

extern "C" {

Status cuInit(unsigned) { return setting("FAKE_CARDS", 1) ? OK : NO_DEVICE; }
Status cuDeviceGetCount(int *count) { return *count = setting("FAKE_CARDS", 1), OK; }
Status cuDeviceGet(int *device, int number) { return *device = number, OK; }
Status cuDevicePrimaryCtxRetain(Card **context, int device) { return *context = &cards[device], OK; }
Status cuDevicePrimaryCtxRelease_v2(int) { return OK; }
Status cuCtxGetCurrent(Card **context) { return *context = current, OK; }
Status cuCtxSetCurrent(Card *context) { return current = context, OK; }
Status cuModuleLoadData(void **module, const char *) { return *module = current, OK; }
Status cuModuleUnload(void *) { return OK; }
Status cuModuleGetFunction(Function **function, void *, const char *name) {
    return *function = new Function{name}, OK;
}
Status cuFuncSetAttribute(Function *function, int, int bytes) { return function->shared_limit = bytes, OK; }
Status cuStreamCreate(Card **stream, unsigned) { return *stream = current, health(); }
Status cuStreamDestroy_v2(Card *) { return OK; }
Status cuEventCreate(void **event, unsigned) { return *event = current, health(); }
Status cuEventRecord(void *, Card *) { return health(); }
Status cuEventSynchronize(void *) { return health(); }
Status cuEventDestroy_v2(void *) { return OK; }

Status cuDeviceGetAttribute(int *value, int attribute, int) {
    constexpr int SHARED = 8, SHARED_IF_ASKED = 97, MEMORY_POOLS = 115;
    *value =
        std::map<int, int>{{SHARED, DEFAULT_SHARED}, {SHARED_IF_ASKED, MOST_SHARED}, {MEMORY_POOLS, 1}}.at(
            attribute);
    return OK;
}

Status cuMemGetInfo_v2(size_t *free, size_t *total) {
    *total = setting("FAKE_MEMORY", 8'000'000'000);
    *free = *total - current->used;
    return OK;
}

// A buffer ends at a page that cannot be touched.
Status cuMemAllocAsync(char **address, size_t bytes, Card *stream) {
    require(stream == current, "a stream was used outside its context");
    std::lock_guard lock(current->mutex);
    if (current->used + bytes > setting("FAKE_MEMORY", 8'000'000'000)) return OUT_OF_MEMORY;
    const size_t aligned = (bytes + 15) / 16 * 16, pages = (aligned + PAGE - 1) / PAGE * PAGE;
    char *start =
        (char *)mmap(nullptr, pages + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + pages, PAGE, PROT_NONE);
    memset(start, JUNK, pages);
    current->buffers[ *address = start + pages - aligned] = bytes;
    current->used += bytes;
    return OK;
}

Status cuMemFreeAsync(char *address, Card *stream) {
    require(stream == current, "a stream was used outside its context");
    std::lock_guard lock(current->mutex);
    const size_t bytes = current->buffers.at(address), offset = (size_t)address % PAGE;
    munmap(address - offset, offset + bytes + PAGE);
    current->buffers.erase(address);
    current->used -= bytes;
    return OK;
}

Status cuMemsetD8Async(char *to, unsigned char value, size_t bytes, Card *) {
    return require_on_card(to, bytes), memset(to, value, bytes), health();
}

Status cuMemcpyHtoDAsync_v2(char *to, const char *from, size_t bytes, Card *) {
    return require_on_card(to, bytes), memcpy(to, from, bytes), health();
}

Status cuMemcpyDtoHAsync_v2(char *to, const char *from, size_t bytes, Card *) {
    require_on_card(from, bytes);
    memcpy(to, from, bytes);
    to[0] ^= setting("FAKE_WRONG", 0);
    return health();
}

Status cuLaunchKernel(Function *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                      unsigned bz, unsigned shared, Card *stream, void ***arguments, void **) {
    require(stream == current, "a stream was used outside its context");
    if (!gx || !gy || !gz || gy > 65535 || gz > 65535 || bx * by * bz > 1024) return INVALID_VALUE;
    if (shared > function->shared_limit) return INVALID_VALUE;
    launches++;

    const Join *joins = (Join *)*arguments[0];
    for (unsigned i = 0; i < gx && function->name != "weigh"; i++) {
        require_on_card(joins[i].quads,
                        16 * joins[i].quad_count + 4 * (joins[i].square_count + joins[i].product_count));
        require_on_card(joins[i].sheet, 4 * WARP * (1 + joins[i].planes) * joins[i].blocks);
        require_on_card(joins[i].table, 4 * joins[i].lane_groups);
        require((1 + joins[i].square_count + joins[i].product_count) * WARP * 4 <= shared,
                "too little shared memory");
    }
    block.kernel =
        std::map<std::string, std::function<void()>>{
            {"join_light", [=] { join_light(joins); }},
            {"join_heavy", [=] { join_heavy(joins, (Wide *)*arguments[1]); }},
            {"weigh", [=] { weigh((Weighing *)*arguments[0]); }},
        }
            .at(function->name);

    gridDim = {gx, gy, gz, 0};
    blockDim = {bx, by, bz, 0};
    for (unsigned i = 0; i < gx * gy * gz; i++) {
        blockIdx = {i % gx, i / gx % gy, i / gx / gy, 0};
        unsigned char *end = (unsigned char *)memset(entries, JUNK, shared + PAGE) + shared;
        block.run();
        require(std::count(end, end + PAGE, JUNK) == PAGE, "a kernel wrote past its shared memory");
    }
    return OK;
}

} // extern "C"
