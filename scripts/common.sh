# Sourced by the other scripts. What these functions print goes to standard error.
set -euo pipefail
trap wait EXIT # If a step fails, one in the background does not outlive the script.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_GENERATOR=Ninja
export CCACHE_SLOPPINESS=locale # The builds that tests start have a locale of their own.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

conda_machine=$(uname -m | sed s/x86_//)
shim_directory=$root/build/shims # Its programs replace those of the system that are too old.
PATH=$shim_directory:$PATH

# with_lock NAME COMMAND...: runs COMMAND while it holds the exclusive lock NAME.
with_lock() {
  mkdir -p "$root/build/locks"
  {
    flock 9
    "${@:2}" 9>&-
  } 9>"$root/build/locks/$1"
}

# install_packages PACKAGE...: installs those of Debian's packages that are missing.
install_packages() { with_lock apt install_missing "$@"; }

install_missing() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# has_version COMMAND VERSION: succeeds if COMMAND is on PATH in VERSION or a later one.
has_version() { sort -CV <<<"$2"$'\n'"$("$1" --version 2>/dev/null | grep -oP '\d+(\.\d+)+$' | sed -n 1p)"; }

install_cmake() {
  install_packages ninja-build ccache
  has_version cmake 4.4 && return
  create_conda_env cmake 'cmake>=4.4'
  mkdir -p "$shim_directory" && ln -sf "$root"/build/envs/cmake/bin/{cmake,ctest,cpack} "$shim_directory"
}

# If g++ is too old, installs a shim that runs conda-forge's with Debian's headers and libraries. conda-forge's specs add
# a run path into the checkout, so a program that links libstdc++ statically, and may be installed, uses GCC's own specs.
install_compiler() {
  install_packages binutils libc6-dev
  [[ -n ${CXX:-} ]] || has_version g++ 16 && return
  create_conda_env compiler "gxx_linux-$conda_machine=16"
  local multiarch=$(uname -m)-linux-gnu
  mkdir -p "$shim_directory"
  local compiler=$root/build/envs/compiler/bin/$(uname -m)-conda-linux-gnu-g++
  install /dev/stdin "$shim_directory/g++" <<EOF
#!/bin/bash
[[ \$* != *-static-libstdc++* ]] || set -- -specs=builtin.specs "\$@"
exec ${compiler@Q} --sysroot=/ -idirafter /usr/include/$multiarch -B/usr/lib/$multiarch "\$@"
EOF
  ln -sf g++ "$shim_directory/c++"
}

install_build_tools() {
  install_cmake
  install_compiler
  install_packages libtomlplusplus-dev libyaml-dev libcli11-dev nlohmann-json3-dev libfmt-dev "$@"
}

# set_up_clang PACKAGE...: sets `cpp_runtime` to the C++ library of g++, and `clang_options` to what CMake needs to build
# on it with clang.
set_up_clang() {
  install_build_tools clang-22 "$@"
  local gcc_directory=$(realpath "$(dirname "$(${CXX:-g++} -print-libgcc-file-name)")")
  cpp_runtime=$(realpath "$(${CXX:-g++} -print-file-name=libstdc++.so)")
  clang_options=(-DCMAKE_CXX_COMPILER="clang++-22;--gcc-install-dir=$gcc_directory" -DCMAKE_BUILD_TYPE=None
    -DCMAKE_BUILD_RPATH="${cpp_runtime%/*}")
}

# run_silently COMMAND...: prints the output of COMMAND only if it fails.
run_silently() {
  local output
  output=$("$@" 2>&1 </dev/null) || { echo "$output" >&2 && return 1; }
}

# configure NAME OPTION...: runs CMake with the OPTIONs for the build directory build/NAME.
configure() {
  with_lock "$1" run_silently cmake -S "$root" -B "$root/build/$1" -DLATECONF_WERROR="${LATECONF_WERROR:-OFF}" \
    -DCMAKE_UNITY_BUILD_RELOCATABLE=ON "${@:2}" # Another checkout then finds the objects in ccache.
}

# build NAME [TARGET...]: builds the TARGETs, or all, in build/NAME.
build() {
  echo "Building in build/$1" >&2
  with_lock "$1" run_silently cmake --build "$root/build/$1" ${2:+--target "${@:2}"}
}

# create_conda_env NAME PACKAGE...: creates build/envs/NAME from conda-forge, unless it has exactly these PACKAGEs.
create_conda_env() { with_lock "conda-$1" create_missing_env "$@"; }

create_missing_env() {
  local prefix=$root/build/envs/$1
  local marker=$prefix/.complete # It lists the packages.
  [[ ! -e $marker || $(<"$marker") != "${*:2}" ]] || return 0
  command -v micromamba >/dev/null || { echo "This needs micromamba on PATH, for: ${*:2}" >&2 && return 1; }
  echo "Installing from conda-forge into build/envs/$1: ${*:2}" >&2
  rm -rf "$prefix"
  with_lock conda run_silently micromamba create -y -p "$prefix" -c conda-forge "${@:2}"
  echo "${*:2}" >"$marker"
}

# unpack_newest_ansible PREFIX: unpacks Debian unstable's ansible-core, which is newer than conda-forge's, into PREFIX.
# The system's package lists are not changed.
unpack_newest_ansible() {
  local download_directory=$1/download mirror script site
  site=$("$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  rm -rf "$download_directory" && mkdir -p "$download_directory/lists/partial" "$download_directory/none"
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$download_directory/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$download_directory/sources.list" -o "Dir::Etc::sourceparts=$download_directory/none"
    -o "Dir::State::lists=$download_directory/lists" -o "Dir::Cache=$download_directory" -o "APT::Sandbox::User=$(id -un)")
  (cd "$download_directory" && run_silently "${apt[@]}" update && run_silently "${apt[@]}" download ansible-core &&
    dpkg-deb -x ./*.deb files)
  cp -r "$download_directory"/files/usr/lib/python3/dist-packages/* "$site"
  "$1/bin/python" -m compileall -qq "$site/ansible" || true
  for script in "$download_directory"/files/usr/bin/ansible*; do
    sed "1c#!$1/bin/python" "$script" | install /dev/stdin "$1/bin/${script##*/}"
  done
  rm -rf "$download_directory"
}

# install_ansible VERSION: installs that release into build/envs/VERSION. VERSION is `newest`, or such as 2.20.
install_ansible() {
  local prefix=$root/build/envs/$1
  if [[ $1 == newest ]]; then
    create_conda_env newest python=3.14 jinja2 pyyaml cryptography packaging resolvelib pybind11
    [[ -e $prefix/bin/ansible-vault ]] || unpack_newest_ansible "$prefix"
  elif [[ $1 == 2.1[5-9] ]]; then
    create_conda_env "$1" "ansible-core=$1" python=3.11 pybind11
  elif [[ $1 != 2.[79] ]]; then
    create_conda_env "$1" "ansible-core=$1" pybind11 pip scikit-build-core
  elif [[ ! -e $prefix/bin/ansible ]]; then
    # Its optional dependencies no longer solve, so the package is installed by URL, without them.
    local release=2.7.10
    [[ $1 == 2.7 ]] || release=2.9.13
    create_conda_env "$1" python=3.7 'jinja2<3' 'markupsafe<2.1' pyyaml cryptography setuptools six pybind11
    with_lock conda run_silently micromamba install -y -p "$prefix" \
      "$(micromamba search -c conda-forge "ansible=$release=py37*" --json |
      "$prefix/bin/python" -c 'import json, sys; print(json.load(sys.stdin)["result"]["pkgs"][0]["url"])')"
  fi
}

# build_for_ansible VERSION: runs install_ansible, and builds the Python package for it in build/VERSION/python.
build_for_ansible() {
  install_ansible "$1"
  configure "$1" -DLATECONF_PYTHON=ON -DPython_EXECUTABLE="$root/build/envs/$1/bin/python"
  build "$1" _core
}

# set_up_old_glibc: sets `toolchain` to conda-forge's compiler and libraries for glibc 2.28, and `toolchain_options` to
# what CMake needs to build with them.
set_up_old_glibc() {
  install_cmake
  create_conda_env glibc-2.28 "gxx_linux-$conda_machine=16" "sysroot_linux-$conda_machine=2.28" 'catch2>=3' tomlplusplus yaml \
    cli11 nlohmann_json fmt
  toolchain=$root/build/envs/glibc-2.28
  toolchain_options=(-DCMAKE_CXX_COMPILER="$toolchain/bin/$(uname -m)-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$toolchain"
    -DLATECONF_YAML_LIBRARY="$toolchain/lib/libyaml.a")
}

# One worker more than there are cores, since many tests wait for a process.
run_pytest() { (cd "$root" && PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -n $(($(nproc) + 1)) "$@"); }

sanitizer_flags="-gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
