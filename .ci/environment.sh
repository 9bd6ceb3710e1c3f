# shellcheck shell=bash
# Makes an environment in which a wheel for any platform runs here. Other scripts source it.
# shellcheck source=.ci/tools.sh
. "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
unset PYTHONPATH

# Python under Wine 8 cannot start if its output goes straight to a file.
wine() { command wine "$@" 2>&1 | cat; }

start_wine() {
  # Wine's own C runtime lacks functions that numpy needs, and Python's _wmi crashes Wine 8.
  export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;_wmi.pyd,mscoree,mshtml="
  local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -d "$WINEPREFIX" ] || wine winecfg -v win10
  [ -f "$random" ] || "$zig/zig" cc -target x86_64-windows-gnu -shared -o "$random" "$root/.ci/wine-random.c"
}

# make_environment FOLDER sets `environment`, and `python` to the command that runs its Python.
make_environment() {
  environment=$1
  rm -rf "$environment"
  fetch_build_tools
  fetch_python x86_64 "$version"
  # uv cannot run a foreign Python, so it resolves with this one, for the other platform.
  destination=(--python "$prefix/bin/python" --target "$environment/lib/python$version/site-packages")
  fetch_python "$platform" "$version"
  case $platform in
    x86_64)
      python=("$environment/bin/python")
      destination=(--python "$environment" --no-binary clevercsv) # It lacks wheels for new Pythons.
      "$prefix/bin/python" -m venv --without-pip "$environment"
      ;;
    aarch64)
      fetch_compiler aarch64
      local qemu=(qemu-aarch64 -L "$sysroot" -E "LD_LIBRARY_PATH=$prefix/lib")
      python=("${qemu[@]}" "$environment/bin/python")
      destination+=(--python-platform aarch64-manylinux_2_17)
      "${qemu[@]}" "$prefix/bin/python" -m venv --without-pip "$environment"
      ;;
    windows)
      start_wine
      python=(wine "$environment/Scripts/python.exe")
      destination[3]=$environment/Lib/site-packages
      destination+=(--python-platform x86_64-pc-windows-msvc)
      export WINEPATH="$prefix;$prefix/Library/bin"
      wine "$prefix/python.exe" -m venv --without-pip "$environment"
      ;;
  esac
}

# install ARGUMENT... installs packages in that environment.
install() { uv pip install -q --only-binary :all: "${destination[@]}" "$@"; }
