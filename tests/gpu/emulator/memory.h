// A card's memory, which notices accesses that are out of bounds, too early, or in a race.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "rules.h"

class Buffer {
    std::vector<u32> words;
    std::vector<bool> is_written;

    size_t index(u64 address) const {
        const u64 offset = address % SPACING;
        require(offset / 4 < words.size(), "an address is past the end of its buffer");
        return offset / 4;
    }

  public:
    // Buffers are this far apart, so an address names its own.
    static constexpr u64 SPACING = 1ull << 40;

    explicit Buffer(size_t bytes) : words(bytes / 4), is_written(bytes / 4) {}

    size_t bytes() const { return 4 * words.size(); }

    u32 read(u64 address) const {
        require(is_written[index(address)], "memory was read before it was written");
        return words[index(address)];
    }

    void write(u64 address, u32 word) {
        is_written[index(address)] = true;
        words[index(address)] = word;
    }
};

class Card {
    std::mutex mutex;
    std::map<u64, std::shared_ptr<Buffer>> buffers;
    size_t taken = 0;

  public:
    size_t used() { return std::lock_guard(mutex), taken; }

    bool allocate(u64 address, size_t bytes, size_t capacity) {
        const std::lock_guard lock(mutex);
        if (taken + bytes > capacity) return false;
        buffers[address] = std::make_shared<Buffer>(bytes);
        taken += bytes;
        return true;
    }

    void free(u64 address) {
        const std::lock_guard lock(mutex);
        const auto freed = buffers.extract(address);
        require(!freed.empty(), "what was freed is not on this card");
        require(freed.mapped().use_count() == 1, "a buffer was freed while in use");
        taken -= freed.mapped()->bytes();
    }

    std::shared_ptr<Buffer> buffer(u64 address) {
        const std::lock_guard lock(mutex);
        const auto found = buffers.find(address - address % Buffer::SPACING);
        require(found != buffers.end(), "an address is not on this card");
        return found->second;
    }
};

// One block's shared memory. A race is a write and another thread's access with no barrier between them,
// in whichever order they ran here.
class SharedMemory {
    static constexpr u32 SEVERAL = ~0u;

    // Who touched a word, and when, in barriers of the block and of its warp.
    struct Access {
        u32 thread, block_time, warp_time;
    };
    struct Word {
        u32 value;
        Access written, read;
    };
    std::vector<Word> words;
    u32 started = 0, block_time = 0, warp_times[WARP] = {};

    Access now(u32 thread) const { return {thread, block_time, warp_times[thread / WARP]}; }

    bool is_over(const Access &access, u32 thread) const {
        return access.block_time < block_time || access.thread == thread ||
               (access.thread / WARP == thread / WARP && access.warp_time < warp_times[thread / WARP]);
    }

    Word &at(u64 address, u32 thread) {
        require((address - START) / 4 < words.size(), "an address is outside shared memory");
        Word &word = words[(address - START) / 4];
        require(is_over(word.written, thread), "a race with an earlier write to shared memory");
        return word;
    }

  public:
    // On some cards the driver keeps the first kilobyte.
    static constexpr u64 START = 1024;

    explicit SharedMemory(size_t bytes) : words(bytes / 4) {}

    void start_block() { started = ++block_time; }
    void block_barrier() { block_time++; }
    void warp_barrier(u32 warp) { warp_times[warp]++; }

    u32 read(u64 address, u32 thread) {
        Word &word = at(address, thread);
        require(word.written.block_time >= started, "shared memory was read before it was written");
        word.read = is_over(word.read, thread) ? now(thread) : Access{SEVERAL, block_time, 0};
        return word.value;
    }

    void write(u64 address, u32 value, u32 thread) {
        Word &word = at(address, thread);
        require(is_over(word.read, thread), "a race with an earlier read of shared memory");
        word.value = value;
        word.written = now(thread);
    }
};
