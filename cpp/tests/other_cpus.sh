#!/usr/bin/env bash
# Runs rankroc on emulated CPUs. Needs an x86-64 Debian with qemu-user and g++-aarch64-linux-gnu.
# Usage, from the repository root: cpp/tests/other_cpus.sh PYTHON, where PYTHON has rankroc[test].
set -euo pipefail
python=$1

for cpu in Nehalem Haswell; do
  echo "== $cpu"
  qemu-x86_64 -cpu $cpu "$python" -c 'import rankroc; rankroc.show_config()'
  qemu-x86_64 -cpu $cpu "$python" -m pytest -q tests/test_{kernel,bootstrap,batches,proc}.py \
    -k 'not same_bits and not two_rounds'
done

echo "== aarch64"
cmake -S . -B build/aarch64 -DRANKROC_KERNEL_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
cmake --build build/aarch64 --parallel 2
qemu-aarch64 -L /usr/aarch64-linux-gnu build/aarch64/kernel_tests
