// A stand-in for libcuda.so, which interprets the PTX that it is given.
// It checks the host code and the kernels. It says nothing about a real driver, or about speed.
//
// FAKE_CARDS and FAKE_MEMORY say what it has. From launch number FAKE_FAIL_AT on, every call fails.
// FAKE_INIT is the status of cuInit, and with FAKE_NO_POOLS set memory is not allocated in streams.
// FAKE_FAULT plants a fault in the kernels: see faults.h.

#include <atomic>

#include "faults.h"
#include "launch.h"

namespace {

enum Status {
    OK = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700
};
constexpr int DEFAULT_SHARED = 48 << 10, MOST_SHARED = 227 << 10, MOST_THREADS = 1024;

u64 setting(const char *name, u64 otherwise) { return getenv(name) ? std::stoull(getenv(name)) : otherwise; }
u64 capacity() { return setting("FAKE_MEMORY", 8'000'000'000); }

struct Function {
    Kernel kernel;
    Card *card;
    u32 shared_limit = DEFAULT_SHARED;
};
using Module = std::map<std::string, Function>;

Card cards[8];
thread_local Card *current;
std::atomic<u64> launches, allocations;

Status health() { return launches >= setting("FAKE_FAIL_AT", -1) ? ILLEGAL_ADDRESS : OK; }

// A stream is its card.
Card &card_of(Card *stream) {
    require(stream == current, "a stream was used outside its context");
    return *stream;
}

} // namespace

extern "C" {

int cuInit(unsigned) { return setting("FAKE_INIT", setting("FAKE_CARDS", 1) ? OK : NO_DEVICE); }
Status cuDeviceGetName(char *name, int length, int) { return snprintf(name, length, "Emulated card"), OK; }
Status cuDeviceGetCount(int *count) { return *count = setting("FAKE_CARDS", 1), OK; }
Status cuDeviceGet(int *device, int number) { return *device = number, OK; }
Status cuDevicePrimaryCtxRetain(Card **context, int device) { return *context = &cards[device], OK; }
Status cuDevicePrimaryCtxRelease_v2(int) { return OK; }
Status cuCtxSetCurrent(Card *context) { return current = context, OK; }
Status cuModuleUnload(Module *module) { return delete module, OK; }
Status cuFuncSetAttribute(Function *function, int, int bytes) { return function->shared_limit = bytes, OK; }
Status cuStreamCreate(Card **stream, unsigned) { return *stream = current, health(); }
Status cuStreamDestroy_v2(Card *) { return OK; }
Status cuEventCreate(void **event, unsigned) { return *event = current, health(); }
Status cuEventRecord(void *, Card *) { return health(); }
Status cuEventSynchronize(void *) { return health(); }
Status cuEventDestroy_v2(void *) { return OK; }
Status cuMemFreeAsync(u64 address, Card *stream) { return card_of(stream).free(address), OK; }

Status cuModuleLoadData(Module **module, const char *ptx) {
    *module = new Module;
    auto kernels = read_ptx(ptx);
    if (const char *fault = getenv("FAKE_FAULT")) plant(fault, kernels);
    for (const auto &[name, kernel] : kernels) (**module)[name] = {kernel, current};
    return OK;
}

Status cuModuleGetFunction(Function **function, Module *module, const char *name) {
    if (!module->contains(name)) return NOT_FOUND;
    return *function = &module->at(name), OK;
}

Status cuDeviceGetAttribute(int *value, int attribute, int) {
    constexpr int SHARED = 8, RESIDENT_THREADS = 39, SHARED_IF_ASKED = 97, MEMORY_POOLS = 115;
    const std::map<int, int> values{{SHARED, DEFAULT_SHARED},
                                    {RESIDENT_THREADS, 2048},
                                    {SHARED_IF_ASKED, MOST_SHARED},
                                    {MEMORY_POOLS, !getenv("FAKE_NO_POOLS")}};
    return *value = values.at(attribute), OK;
}

Status cuMemGetInfo_v2(size_t *free, size_t *total) {
    *total = capacity();
    *free = *total - current->used();
    return OK;
}

Status cuMemAllocAsync(u64 *address, size_t bytes, Card *stream) {
    *address = ++allocations * Buffer::SPACING;
    return card_of(stream).allocate(*address, bytes, capacity()) ? OK : OUT_OF_MEMORY;
}

Status cuMemAlloc_v2(u64 *address, size_t bytes) { return cuMemAllocAsync(address, bytes, current); }
Status cuMemFree_v2(u64 address) { return current->free(address), OK; }

Status cuMemsetD8Async(u64 to, unsigned char byte, size_t bytes, Card *stream) {
    const auto buffer = card_of(stream).buffer(to);
    for (size_t at = 0; at < bytes; at += 4) buffer->write(to + at, byte * 0x01010101u);
    return health();
}

Status cuMemcpyHtoDAsync_v2(u64 to, const u32 *from, size_t bytes, Card *stream) {
    const auto buffer = card_of(stream).buffer(to);
    for (size_t at = 0; at < bytes; at += 4) buffer->write(to + at, from[at / 4]);
    return health();
}

Status cuMemcpyDtoHAsync_v2(u32 *to, u64 from, size_t bytes, Card *stream) {
    const auto buffer = card_of(stream).buffer(from);
    for (size_t at = 0; at < bytes; at += 4) to[at / 4] = buffer->read(from + at);
    return health();
}

Status cuLaunchKernel(Function *function, u32 gx, u32 gy, u32 gz, u32 bx, u32 by, u32 bz, u32 shared,
                      Card *stream, const u32 **arguments, void **) {
    require(function->card == stream, "a kernel was launched on another card");
    if (!gx || !gy || !gz || gy > 65535 || gz > 65535) return INVALID_VALUE;
    if (bx * by * bz > MOST_THREADS || shared > function->shared_limit) return INVALID_VALUE;
    launches++;
    Launch(function->kernel, card_of(stream), arguments[0], shared).run({gx, gy, gz}, {bx, by, bz});
    return OK;
}

} // extern "C"
