#!/usr/bin/env bash
# Compiles the GPU kernels to the PTX that the crate embeds. With --check, fails if that is stale instead.
# Needs Python 3 with pip, and neither a GPU nor the CUDA toolkit.
set -euo pipefail
cd "$(dirname "$0")/.."

kernels=src/checkerboard/gpu/kernels
tools=target/cuda
# The oldest NVRTC of CUDA 12 gives PTX that every driver since 525 accepts.
if [ ! -x $tools/nvidia/cuda_nvcc/bin/ptxas ]; then
    python3 -m pip install --quiet --target $tools nvidia-cuda-nvrtc-cu12==12.0.140 nvidia-cuda-nvcc-cu12==12.4.131
fi

library=$tools/nvidia/cuda_nvrtc/lib
LD_LIBRARY_PATH=$library python3 scripts/nvrtc.py $library/libnvrtc.so.12 $kernels.cu >$tools/kernels.ptx
for architecture in sm_61 sm_90; do
    $tools/nvidia/cuda_nvcc/bin/ptxas --gpu-name $architecture --warn-on-spills --warning-as-error \
        --output-file $tools/kernels.cubin $tools/kernels.ptx
done

if [ "${1:-}" != --check ]; then
    cp $tools/kernels.ptx $kernels.ptx
elif ! cmp --silent $tools/kernels.ptx $kernels.ptx; then
    echo "$kernels.ptx is stale; run scripts/ptx.sh" >&2
    exit 1
fi
