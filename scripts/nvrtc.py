"""Prints the PTX of a CUDA source file. Usage: nvrtc.py LIBNVRTC SOURCE."""

import ctypes
import sys
from pathlib import Path

OPTIONS = [b"--gpu-architecture=compute_61", b"--std=c++17"]


def fetch(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, what: str) -> str:
    """Returns the program's PTX or ProgramLog."""
    size = ctypes.c_size_t()
    nvrtc[f"nvrtcGet{what}Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    nvrtc[f"nvrtcGet{what}"](program, text)
    return text.value.decode()


def main(library: str, source: Path) -> int:
    nvrtc = ctypes.CDLL(library)
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), source.read_bytes(), source.name.encode(), 0, None, None
    )
    options = (ctypes.c_char_p * len(OPTIONS))(*OPTIONS)
    status: int = nvrtc.nvrtcCompileProgram(program, len(OPTIONS), options)
    sys.stderr.write(fetch(nvrtc, program, "ProgramLog"))
    if status == 0:
        sys.stdout.write(fetch(nvrtc, program, "PTX"))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
