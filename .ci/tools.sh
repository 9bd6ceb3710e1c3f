# shellcheck shell=bash
# Fetches the compilers and Pythons of the wheels, once, into build/wheel. Other scripts source it.
# A platform is x86_64, aarch64 or windows. A version is such as 3.11, or 3.14t if free-threaded.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mkdir -p "$root/build/wheel"
tools=$(cd "$root/build/wheel" && pwd -P)

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

[ "$(uname -sm)" = "Linux x86_64" ] || fail "run this on x86-64 Linux, which builds for every platform"
command -v micromamba >/dev/null || fail "put micromamba on the path: it fetches compilers and Pythons"

# read_tags WHEEL sets `wheel`, `platform` and `version`.
read_tags() {
  [[ -f $1 && $1 =~ -cp3([0-9]+t?)-[^-]*(x86_64|aarch64|win_amd64)\.whl$ ]] ||
    fail "'$1' is not a wheel from .ci/wheel"
  version=3.${BASH_REMATCH[1]} platform=${BASH_REMATCH[2]/win_amd64/windows} wheel=$(realpath "$1")
}

# conda PREFIX ARGUMENT... makes an environment, unless the same arguments already made it.
conda() {
  [ "$(cat "$1/.made" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$1"
  micromamba create -qy --override-channels -c conda-forge -p "$@"
  echo "$*" >"$1/.made"
}

# fetch_python PLATFORM VERSION sets `prefix` to the folder of that Python.
fetch_python() {
  local -A subdirs=([x86_64]=linux-64 [aarch64]=linux-aarch64 [windows]=win-64)
  [ -n "${subdirs[$1]:-}" ] || fail "the platform is '$1'; give x86_64, aarch64 or windows"
  [[ $2 =~ ^3\.[0-9]+t?$ ]] || fail "the version is '$2'; give one such as 3.11 or 3.14t"
  prefix=$tools/python-$1-$2
  CONDA_OVERRIDE_GLIBC=2.17 conda "$prefix" --platform "${subdirs[$1]}" "python=${2%t}" \
    "python_abi=*=*_cp${2/./}"
}

# fetch_build_tools puts a Python with build, CMake, auditwheel, uv and zig first on the path.
fetch_build_tools() {
  conda "$tools/host" python=3.13 pip
  PATH=$tools/host/bin:$PATH
  python -m pip install -q --root-user-action=ignore auditwheel build cmake ninja pybind11 \
    scikit-build-core uv wheel ziglang==0.16.0
  zig=$(python -c "import ziglang; print(ziglang.__path__[0])")
  export ZIG_GLOBAL_CACHE_DIR=$tools/zig-cache ZIG_LOCAL_CACHE_DIR=$tools/zig-cache
}

# fetch_compiler PLATFORM sets `toolchain` to CMake's definitions for it, and for Linux `sysroot` to
# its copy of glibc 2.17. The C++ library is linked in, so a wheel needs only the system's libraries.
fetch_compiler() {
  local home=$tools/compiler-$1
  if [ "$1" = windows ]; then
    mkdir -p "$home"
    for tool in "c++ -target x86_64-windows-gnu" ar ranlib; do
      printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$zig/zig" "$tool" >"$home/${tool%% *}"
    done
    chmod +x "$home"/*
    toolchain=(CMAKE_SYSTEM_NAME=Windows CMAKE_CXX_COMPILER="$home/c++" CMAKE_AR="$home/ar"
      CMAKE_RANLIB="$home/ranlib" CMAKE_STRIP=true)
    export LDFLAGS=-s
  else
    case $1 in
      x86_64) conda "$home" gxx_impl_linux-64=12.4 sysroot_linux-64=2.17 ;; # Tuned with GCC 12.
      aarch64) conda "$home" gxx_impl_linux-aarch64=14.3 sysroot_linux-aarch64=2.17 ;;
    esac
    local compiler=$home/bin/$1-conda-linux-gnu-g++
    "$compiler" -dumpspecs >"$home/plain.specs" # Conda's own add its folder as an RPATH.
    sysroot=$home/$1-conda-linux-gnu/sysroot
    toolchain=(CMAKE_SYSTEM_NAME=Linux CMAKE_SYSTEM_PROCESSOR="$1" CMAKE_CXX_COMPILER="$compiler")
    # glibc ends a daemon thread with the system's libgcc_s, and a second unwinder would abort then.
    export LDFLAGS="-specs=$home/plain.specs -static-libstdc++ -Wl,--exclude-libs,ALL"
  fi
}
