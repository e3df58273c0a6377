// Planting a fault in a kernel, as a broken compiler or card might.
#pragma once

#include "ptx.h"

// `fault` is a kernel's name, a space and a number, which picks one of its instructions, going round.
// An instruction that computes gives its first input instead, or 0 if it has only one. Any other is left out.
inline void plant(const std::string &fault, std::map<std::string, Kernel> &kernels) {
    const size_t space = fault.find(' ');
    Kernel &kernel = kernels.at(fault.substr(0, space));
    Instruction &spoilt = kernel.code[std::stoul(fault.substr(space)) % kernel.code.size()];
    if (spoilt.action == Action::COMPUTE) {
        const bool is_copy = spoilt.operands[2] == kernel.constant(0);
        spoilt.arithmetic = is_copy ? EACH_LANE(0) : EACH_LANE(a);
    } else {
        spoilt.guard = kernel.constant(0);
        spoilt.is_guard_negated = false;
    }
}
