// Reading the part of PTX that the kernels compile to. Anything else stops with its name.
#pragma once

#include <optional>
#include <regex>
#include <sstream>
#include <vector>

#include "arithmetic.h"
#include "memory.h"

enum class Action { COMPUTE, LOAD, STORE, ADD_TO, BRANCH, RETURN, BLOCK_BARRIER, WARP_BARRIER };
enum class Space { NONE, PARAMETER, GLOBAL, SHARED };

inline const std::map<std::string, std::pair<Action, Space>> ACTIONS = {
    {"ld.param", {Action::LOAD, Space::PARAMETER}},
    {"ld.global", {Action::LOAD, Space::GLOBAL}},
    {"ld.global.nc", {Action::LOAD, Space::GLOBAL}},
    {"ld.shared", {Action::LOAD, Space::SHARED}},
    {"st.global", {Action::STORE, Space::GLOBAL}},
    {"st.shared", {Action::STORE, Space::SHARED}},
    {"red.global.add", {Action::ADD_TO, Space::GLOBAL}},
    {"atom.global.add", {Action::ADD_TO, Space::GLOBAL}},
    {"bra", {Action::BRANCH, Space::NONE}},
    {"bra.uni", {Action::BRANCH, Space::NONE}},
    {"ret", {Action::RETURN, Space::NONE}},
    {"bar.sync", {Action::BLOCK_BARRIER, Space::NONE}},
    {"bar.warp.sync", {Action::WARP_BARRIER, Space::NONE}},
};

struct Instruction {
    Action action = Action::COMPUTE;
    Space space = Space::NONE;
    Arithmetic arithmetic = nullptr;
    // Of its result, or of each thing that it loads or stores.
    u32 bits = 32;
    // Registers: its predicate if any, its operands in order, and the base of its address.
    std::optional<u32> guard;
    std::vector<u32> operands;
    u32 base = 0;
    u64 offset = 0;
    bool is_guard_negated = false, needs_all_lanes = false;
};

constexpr u64 trimmed(u64 value, u32 bits) { return value & ~0ull >> (64 - bits); }

// Numbers, labels and the likes of %tid.x get registers too, so that every operand is one.
struct Kernel {
    std::vector<Instruction> code;
    std::map<std::string, u32> registers;
    std::map<u32, u64> constants;
    u32 parameter_bytes = 0;

    u32 named(const std::string &name) { return registers.try_emplace(name, registers.size()).first->second; }

    u32 constant(u64 value) {
        return constants.insert_or_assign(named(std::to_string(value)), value).first->first;
    }

    u32 operand(const std::string &text, u32 bits) {
        if (text[0] == '%' || text[0] == '$') return named(text);
        if (text.ends_with("_param_0")) return constant(0);
        return constant(text == "shared" ? SharedMemory::START : trimmed(std::stoll(text), bits));
    }

    void add(const std::string &guard, const std::string &opcode, const std::string &operands) {
        static const std::regex TYPED(R"((.+?)(\.v\d)?(\.([bsu])(\d+)|\.pred)?(\.([bsu])\d+)?)");
        static const std::regex OPERAND(R"(\[([^+\]]+)\+?([^\]]*)\]|([^\s,{}|]+)(\|%\w+)?)");
        std::smatch parts;
        std::regex_match(opcode, parts, TYPED);
        const std::string name = parts[1], sign = parts[4] == "s" || parts[7] == "s" ? ".s" : ".u";

        Instruction &added = code.emplace_back();
        added.bits = parts[5].matched ? std::stoi(parts[5]) : 1;
        if (!guard.empty()) added.guard = named(guard.substr(guard.find('%')));
        added.is_guard_negated = guard.starts_with("@!");
        added.needs_all_lanes = name.find(".sync") != name.npos;
        for (std::sregex_iterator each(operands.begin(), operands.end(), OPERAND), end; each != end; ++each) {
            if ((*each)[1].matched) {
                added.base = operand((*each)[1], 64);
                added.offset = each->length(2) ? std::stoll((*each)[2]) : 0;
            } else {
                added.operands.push_back(operand((*each)[3], added.bits));
            }
        }

        if (ACTIONS.contains(name)) {
            std::tie(added.action, added.space) = ACTIONS.at(name);
            return;
        }
        for (const std::string &key : {opcode, name + sign, name}) {
            if (ARITHMETIC.contains(key)) added.arithmetic = ARITHMETIC.at(key);
        }
        require(added.arithmetic, opcode + " is not emulated");
        added.operands.resize(4, constant(0));
        if (name == "mul.wide") added.bits *= 2;
    }
};

inline std::map<std::string, Kernel> read_ptx(const char *ptx) {
    const std::regex entry(R"(\.visible \.entry (\w+)\()"), label(R"((\$\w+):)");
    const std::regex parameter(R"(\s+\.param .*\.[bu](\d+) \w+_param_0(\[(\d+)\])?)");
    const std::regex instruction(R"(\s+(@\S+)?\s*([a-z][\w.]*)\s*(.*);)");
    std::map<std::string, Kernel> kernels;
    std::istringstream lines(ptx);
    Kernel *kernel = nullptr;
    std::smatch parts;
    for (std::string line; std::getline(lines, line);) {
        const auto is = [&](const std::regex &form) { return std::regex_match(line, parts, form); };
        if (is(entry)) {
            kernel = &kernels[parts[1]];
        } else if (is(parameter)) {
            kernel->parameter_bytes = std::stoi(parts[1]) / 8 * (parts[3].matched ? std::stoi(parts[3]) : 1);
        } else if (is(label)) {
            kernel->constants[kernel->named(parts[1])] = kernel->code.size();
        } else if (is(instruction)) {
            kernel->add(parts[1], parts[2], parts[3]);
        }
    }
    return kernels;
}
