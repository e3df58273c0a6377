// Running a kernel: a block at a time, and within it a warp at a time from one barrier to the next.
#pragma once

#include <numeric>

#include "ptx.h"

using Triple = std::array<u32, 3>;

class Launch {
    struct Warp {
        u32 number;
        Lanes *registers;
        // The lanes that stand at each instruction.
        std::map<u32, u32> paths;
    };
    static constexpr u32 FINISHED = ~0u;
    // Far more instructions than any block of the tests takes, so that a planted fault cannot hang one.
    static constexpr u64 MOST_STEPS = 100'000'000;

    const Kernel &kernel;
    Card &card;
    Buffer parameter;
    SharedMemory shared;
    std::map<u64, std::shared_ptr<Buffer>> buffers;
    std::vector<Warp> warps;
    u64 steps = 0;

    void set(const Warp &warp, const std::string &name, const Lanes &values) const {
        if (const auto found = kernel.registers.find(name); found != kernel.registers.end()) {
            warp.registers[found->second] = values;
        }
    }

    void set(const Warp &warp, const std::string &name, Triple values) const {
        for (u32 axis = 0; axis < 3; axis++) set(warp, name + '.' + "xyz"[axis], everywhere(values[axis]));
    }

    Buffer &buffer(u64 address) {
        auto &known = buffers[address / Buffer::SPACING];
        return *(known ? known : known = card.buffer(address));
    }

    void access(const Instruction &instruction, const Warp &warp, u32 lane) {
        const u32 thread = warp.number * WARP + lane, bytes = instruction.bits / 8;
        const auto &operands = instruction.operands;
        u64 address = warp.registers[instruction.base][lane] + instruction.offset;
        const u32 width = instruction.action == Action::ADD_TO ? bytes : bytes * operands.size();
        require((address & (width - 1)) == 0, "an address is misaligned");

        const bool is_shared = instruction.space == Space::SHARED;
        Buffer &memory = instruction.space == Space::GLOBAL ? buffer(address) : parameter;
        const auto read = [&](u64 at) -> u64 {
            return is_shared ? shared.read(at, thread) : memory.read(at);
        };
        const auto load = [&] {
            return bytes == 8 ? read(address) | read(address + 4) << 32
                              : trimmed(read(address) >> address % 4 * 8, instruction.bits);
        };
        const auto store = [&](u64 value) {
            require(bytes >= 4, "a store of less than a word is not emulated");
            for (u64 at = address; at < address + bytes; at += 4, value >>= 32) {
                is_shared ? shared.write(at, value, thread) : memory.write(at, value);
            }
        };

        if (instruction.action == Action::ADD_TO) {
            const u64 before = load();
            store(before + warp.registers[operands.back()][lane]);
            if (operands.size() == 2) warp.registers[operands[0]][lane] = before;
            return;
        }
        for (const u32 operand : operands) {
            u64 &value = warp.registers[operand][lane];
            instruction.action == Action::LOAD ? void(value = load()) : store(value);
            address += bytes;
        }
    }

    static void compute(const Instruction &instruction, Lanes *registers, u32 lanes) {
        const auto operand = [&](u32 index) -> Lanes & { return registers[instruction.operands[index]]; };
        const Lanes result = instruction.arithmetic(operand(1), operand(2), operand(3));
        const u64 kept = trimmed(~0ull, instruction.bits);
        Lanes &target = operand(0);
        for (u64 lane = 0; lane < WARP; lane++)
            target[lane] = u64{lanes} >> lane & 1 ? result[lane] & kept : target[lane];
    }

    // Returns the barrier that stops the warp. Lanes that part go on from the earliest, and so meet again.
    u32 advance(Warp &warp) {
        while (!warp.paths.empty()) {
            const auto path = std::ranges::find_if(warp.paths, [&](const auto &path) {
                return path.second == ALL_LANES || !kernel.code[path.first].needs_all_lanes;
            });
            require(path != warp.paths.end(), "only some lanes reached an instruction that needs them all");
            u32 at = path->first, lanes = path->second;
            warp.paths.erase(path);
            do {
                require(at < kernel.code.size() && ++steps < MOST_STEPS, "a block never ends");
                const Instruction &instruction = kernel.code[at++];
                const u32 holds = instruction.guard ? ballot(warp.registers[*instruction.guard]) : ALL_LANES;
                const u32 active = lanes & (instruction.is_guard_negated ? ~holds : holds);
                if (active == 0) continue;
                switch (instruction.action) {
                case Action::COMPUTE:
                    compute(instruction, warp.registers, active);
                    break;
                case Action::RETURN:
                    lanes &= ~active;
                    break;
                case Action::WARP_BARRIER:
                    shared.warp_barrier(warp.number);
                    break;
                case Action::BLOCK_BARRIER:
                    return warp.paths[at] = lanes, at;
                case Action::BRANCH:
                    if (const u32 target = warp.registers[instruction.operands[0]][0]; active == lanes) {
                        at = target;
                    } else {
                        warp.paths[target] |= active;
                        lanes &= ~active;
                    }
                    break;
                default:
                    for (u32 left = active; left != 0; left &= left - 1)
                        access(instruction, warp, std::countr_zero(left));
                }
            } while (lanes == ALL_LANES);
            if (lanes != 0) warp.paths[at] |= lanes;
        }
        return FINISHED;
    }

    void run_block(Triple index) {
        steps = 0;
        shared.start_block();
        for (Warp &warp : warps) {
            set(warp, "%ctaid", index);
            warp.paths = {{0, ALL_LANES}};
        }
        for (u32 barrier = 0; barrier != FINISHED; shared.block_barrier()) {
            barrier = advance(warps[0]);
            for (u32 other = 1; other < warps.size(); other++) {
                require(advance(warps[other]) == barrier, "only some warps reached a barrier");
            }
        }
    }

  public:
    Launch(const Kernel &kernel, Card &card, const u32 *argument, size_t shared_bytes)
        : kernel(kernel), card(card), parameter(kernel.parameter_bytes), shared(shared_bytes) {
        for (u32 at = 0; at < kernel.parameter_bytes; at += 4) parameter.write(at, argument[at / 4]);
    }

    void run(Triple grid, Triple threads) {
        require(threads[0] == WARP && threads[2] == 1, "only blocks of one warp a row are emulated");
        // Registers start with what the last launch left in them, as on a card.
        thread_local std::vector<Lanes> registers;
        registers.resize(std::max(registers.size(), threads[1] * kernel.registers.size()));
        Lanes lane_numbers;
        std::iota(lane_numbers.begin(), lane_numbers.end(), 0);
        for (u32 number = 0; number < threads[1]; number++) {
            const Warp &warp =
                warps.emplace_back(Warp{number, &registers[number * kernel.registers.size()], {}});
            for (const auto &[index, value] : kernel.constants) warp.registers[index].fill(value);
            set(warp, "%nctaid", grid);
            set(warp, "%ntid", threads);
            set(warp, "%tid", Triple{0, number, 0});
            set(warp, "%tid.x", lane_numbers);
        }
        for (u32 i = 0; i < grid[0] * grid[1] * grid[2]; i++) {
            run_block({i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]});
        }
    }
};
