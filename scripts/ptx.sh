#!/usr/bin/env bash
# Compiles the GPU kernels to the PTX that the crate embeds. With --check, fails if that is stale instead.
# Needs Python 3 with pip, and neither a GPU nor the CUDA toolkit.
set -euo pipefail
cd "$(dirname "$0")/.."

kernels=src/checkerboard/gpu/kernels
tools=target/cuda-12.9
# The oldest NVRTC of CUDA 12 gives PTX that every driver since 525 accepts.
if [ ! -x $tools/nvidia/cuda_nvcc/bin/ptxas ]; then
    python3 -m pip install --quiet --target $tools nvidia-cuda-nvrtc-cu12==12.0.140 nvidia-cuda-nvcc-cu12==12.9.86
fi

library=$tools/nvidia/cuda_nvrtc/lib
LD_LIBRARY_PATH=$library python3 scripts/nvrtc.py $library/libnvrtc.so.12 $kernels.cu >$tools/kernels.ptx
# This NVRTC can limit registers only by launch bounds, which would also claim 64 warps on every card.
sed -i '/^\.visible \.entry join_/,/^{/s/^{/.maxnreg 32\n{/' $tools/kernels.ptx
# The oldest card, and those whose multiprocessors hold 32, 48 and 64 warps.
for architecture in sm_61 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120; do
    $tools/nvidia/cuda_nvcc/bin/ptxas --gpu-name $architecture --warn-on-spills --warning-as-error \
        --output-file $tools/kernels.cubin $tools/kernels.ptx
done

if [ "${1:-}" != --check ]; then
    cp $tools/kernels.ptx $kernels.ptx
elif ! cmp --silent $tools/kernels.ptx $kernels.ptx; then
    echo "$kernels.ptx is stale; run scripts/ptx.sh" >&2
    exit 1
fi
