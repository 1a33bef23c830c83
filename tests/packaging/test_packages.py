"""Each installation method of lateconf, used outside the checkout."""

import os
import re
import shutil

import pytest

FETCH = """
set(LATECONF_ANSIBLE OFF)
include(FetchContent)
FetchContent_Declare(lateconf GIT_REPOSITORY file://{root} GIT_TAG {commit})
FetchContent_MakeAvailable(lateconf)
enable_testing()
"""
USE_ANSIBLE = """
cmake_minimum_required(VERSION 4.4)
project(executor CXX)
find_package(lateconf REQUIRED)
add_executable(executor {root}/examples/executor.cpp)
target_link_libraries(executor PRIVATE lateconf::lateconf)
"""
USE_COMMANDS = """
cmake_minimum_required(VERSION 4.4)
project(runner CXX)
find_package(lateconf REQUIRED commands)
add_executable(runner {root}/tests/commands/host.cpp)
target_link_libraries(runner PRIVATE lateconf::commands)
lateconf_add_settings(runner DEFINITIONS {root}/tests/commands/settings.toml NAMESPACE runner)
"""
USE_OWN_CLI11 = r"""
#include <CLI/CLI.hpp>
#include <lateconf/commands.hpp>

int main(int argc, char** argv) {
  CLI::App app;
  app.add_subcommand("config")->prefix_command();
  CLI11_PARSE(app, argc, argv);
  const lateconf::Catalog catalog{{{.name = "JOBS", .type = lateconf::Type::integer, .default_value = 2}}};
  return lateconf::run_config_command(argc - 1, argv + 1, catalog);
}
"""
USE_PACKAGE = """
import lateconf
lateconf.install()
import os, ansible.constants as C
print(C.DEFAULT_FORKS, os.path.isdir(C.DEFAULT_LOCAL_TMP))
"""
RUN_TWO_TEAMS = """
import json, lateconf
command = ["ansible", "localhost", "-o", "-m", "debug", "-a", "msg={{ lookup('config', 'DEFAULT_REMOTE_USER') }}"]
jobs = [lateconf.start(lateconf.load(cwd=team), command, capture_output=True, text=True) for team in ("red", "blue")]
print(*(json.loads(job.result().stdout.partition("=>")[2])["msg"] for job in jobs))
"""
COMPILER = os.environ.get("CXX", "c++").split()
GLIBC_FILE = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux.*)\.so")
USE_SAME_DEPENDENCIES = r"""
#include <toml++/toml.h>

#include <iostream>
#include <lateconf/config_file.hpp>

int main() {
  std::cout << toml::parse("jobs = 3")["jobs"].value_or(0) << '\n'
            << lateconf::to_string(lateconf::ConfigFile::parse("[=", "/a.toml").diagnostics().at(0));
}
"""


@pytest.fixture
def tutorial(shell):
    shutil.copytree(shell.root / "examples/tutorial", shell.project, dirs_exist_ok=True)
    return shell.project / "CMakeLists.txt"


def build_and_run_tutorial(shell, *options):
    shell.run("cmake", "-B", "build", *options)
    shell.run("cmake", "--build", "build", timeout=900)
    assert shell.run("build/builder", env={"BUILDER_JOBS": "3"}).stdout.count("works in") == 3
    assert list((shell.home / ".builder/tmp").iterdir()) == []


def check_program(shell, program):
    shell.write("ansible.cfg", "[defaults]\nforks = 9\n")
    assert shell.run(program, "get", "forks").stdout == "9\n"
    shell.run(program, "run", "--", "sh", "-c", 'test -d "$LATECONF_TMPDIR"')


def check_needs_only_glibc(shell, binary):
    headers = shell.run("objdump", "-p", binary).stdout
    assert [name for name in re.findall(r"NEEDED +(\S+)", headers) if not GLIBC_FILE.match(name)] == []
    assert not re.search("RPATH|RUNPATH|GLIBCXX|CXXABI", headers)
    return headers


def test_find_package_for_ansible(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home / "prefix")
    shell.write("CMakeLists.txt", USE_ANSIBLE.format(root=shell.root))
    shell.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={shell.home}/prefix")
    shell.run("cmake", "--build", "build")
    assert shell.run("build/executor").stdout.count("ran with") == 6


def test_find_package_for_only_the_core_and_an_error_in_the_definitions(shell, tutorial):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home / "prefix")
    check_program(shell, shell.home / "prefix/bin/lateconf")
    build_and_run_tutorial(shell, f"-DCMAKE_PREFIX_PATH={shell.home}/prefix")
    assert "YAML" not in (shell.project / "build/CMakeCache.txt").read_text()
    assert not re.search("yaml|ansible", shell.run("ninja", "-C", "build", "-t", "commands", "builder").stdout)
    settings = shell.project / "settings.toml"
    settings.write_text(settings.read_text().replace('"integer"', '"intger"'))
    assert "settings.toml:7: error: JOBS: unknown type" in shell.run("cmake", "--build", "build", status=1).stdout


def test_find_package_for_a_reflected_struct(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home / "prefix")
    shutil.copytree(shell.root / "examples/struct", shell.project, dirs_exist_ok=True)
    shell.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={shell.home}/prefix")
    shell.run("cmake", "--build", "build")
    shell.write("builder.toml", 'timeout = "1m"')
    assert shell.run("build/builder").stdout == "2 jobs of at most 60s\n"
    assert "from 1 to 64" in shell.run("build/builder", env={"BUILDER_JOBS": "99"}, status=1).stderr


def test_find_package_for_the_commands_needs_no_other_library(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home / "prefix")
    shell.write("CMakeLists.txt", USE_COMMANDS.format(root=shell.root))
    configure = "cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={shell.home}/prefix"
    shell.run(*configure)
    shell.run("cmake", "--build", "build")
    assert shell.run("build/runner", "config", "get", "concurrent").stdout == "1\n"
    assert not re.search("YAML|CLI11|fmt_DIR", (shell.project / "build/CMakeCache.txt").read_text())
    assert not re.search("yaml|ansible", shell.run("ninja", "-C", "build", "-t", "commands", "runner").stdout)
    for file in shell.home.glob("prefix/**/lateconf-commands-targets*.cmake"):
        file.unlink()
    assert "LATECONF_COMMANDS" in shell.run(*configure, status=1).stderr


def test_a_program_with_its_own_cli11_links_the_commands_through_pkg_config(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home)
    [pkgconfig_file] = shell.home.glob("**/lateconf-commands.pc")
    flags = shell.run("pkg-config", "--cflags", "--libs", pkgconfig_file).stdout.split()
    shell.run(*COMPILER, "-std=c++20", shell.write("main.cpp", USE_OWN_CLI11), *flags)
    assert shell.run("./a.out", "config", "get", "JOBS").stdout == "2\n"
    assert "see `a.out config get --help`" in shell.run("./a.out", "config", "get", status=2).stderr


def test_a_program_with_its_own_tomlplusplus(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home)
    [pkgconfig_file] = shell.home.glob("**/lateconf-core.pc")
    flags = shell.run("pkg-config", "--cflags", "--libs", pkgconfig_file).stdout.split()
    # Unoptimised, so that the program defines the functions that the libraries could be made to share.
    shell.run(*COMPILER, "-std=c++20", "-O0", shell.write("main.cpp", USE_SAME_DEPENDENCIES), *flags)
    assert shell.run("./a.out").stdout.startswith("3\n/a.toml:1: error: invalid TOML")
    symbols = shell.run("nm", "--demangle", "--defined-only", *shell.home.glob("**/liblateconf_*.a")).stdout
    assert "lateconf::ConfigFile::parse" in symbols
    assert re.findall(r".*\b(?:toml|fmt|CLI)::.*", symbols) == []


def test_fetch_content_leaks_nothing_into_its_parent(shell, tutorial):
    commit = shell.run("git", "-C", shell.root, "rev-parse", "HEAD").stdout.strip()
    tutorial.write_text(
        tutorial.read_text().replace(
            "find_package(lateconf REQUIRED core)", FETCH.format(root=shell.root, commit=commit)
        )
    )
    build_and_run_tutorial(shell, "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF")  # The scan has flags of its own.
    compile_line = shell.run("ninja", "-C", "build", "-t", "commands", "-s", "CMakeFiles/builder.dir/main.cpp.o").stdout
    assert "main.cpp" in compile_line
    assert not [flag for flag in compile_line.split() if flag.startswith(("-W", "-O", "-D", "-f"))]
    assert "++23" not in compile_line
    assert "Total Tests: 0" in shell.run("ctest", "--test-dir", "build", "-N").stdout
    shell.run("cmake", "--install", "build", "--prefix", shell.home / "prefix")
    assert not (shell.home / "prefix").exists()


def test_the_deb_and_pkg_config(shell):
    shell.run("cpack", "--config", shell.build / "release/CPackConfig.cmake", "-B", ".")
    [deb] = shell.project.glob("lateconf_*.deb")
    assert "libc6" in shell.run("dpkg-deb", "-f", deb, "Depends").stdout
    shell.run("dpkg-deb", "-x", deb, shell.home)
    check_program(shell, shell.home / "usr/bin/lateconf")
    for program in ("lateconf", "lateconf-keygen"):
        check_needs_only_glibc(shell, shell.home / "usr/bin" / program)
    assert (shell.home / "usr/share/bash-completion/completions/lateconf").exists()
    assert list(shell.home.glob("usr/**/liblateconf_commands.a"))
    assert list(shell.home.glob("usr/share/man/man1/lateconf.1*"))
    [pkgconfig_file] = shell.home.glob("usr/**/lateconf.pc")
    flags = shell.run("pkg-config", "--cflags", "--libs", pkgconfig_file).stdout.split()
    shell.run(*COMPILER, "-std=c++20", shell.root / "examples/executor.cpp", *flags)
    assert shell.run("./a.out").stdout.count("ran with") == 6


def test_a_missing_library_is_named_with_its_package(shell):
    for name, package in (("tomlplusplus", "libtomlplusplus-dev"), ("CLI11", "cli11-devel")):
        options = "--fresh", "-S", shell.root, "-B", "build", f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
        assert package in shell.run("cmake", *options, status=1).stderr


def test_a_compiler_that_is_too_old_is_rejected_by_cmake(shell):
    error_output = shell.run("cmake", "-S", shell.root, "-B", "build", "-DCMAKE_CXX_COMPILER=g++-12", status=1).stderr
    assert re.search(r"needs GCC 16.*is\s+version\s+12", error_output, re.S)


def test_clang_on_a_library_that_is_too_old_is_rejected_by_cmake(shell):
    library = os.path.dirname(shell.run("g++-12", "-print-libgcc-file-name").stdout)
    environment = {"CXX": f"clang++-22 --gcc-install-dir={library}"}
    error_output = shell.run("cmake", "-S", shell.root, "-B", "build", env=environment, status=1).stderr
    assert "library of GCC 16" in error_output and error_output.count("CMake Error") == 1


def test_every_public_header_compiles_as_cpp20(shell):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home)
    headers = sorted(set(shell.home.glob("include/lateconf/*.hpp")) - {shell.home / "include/lateconf/reflect.hpp"})
    assert len(headers) > 20
    source = shell.write("all.cpp", "".join(f'#include "{header}"\n' for header in headers))
    shell.run(*COMPILER, "-std=c++20", "-pedantic-errors", "-fsyntax-only", "-I", shell.home / "include", source)


def make_venv(shell):
    shell.run(shell.build / "envs/2.20/bin/python", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    return shell.project / "venv/bin/python", "-m", "pip"


def test_the_wheel_needs_only_an_old_glibc_and_runs_two_teams_jobs(shell):
    pip = make_venv(shell)
    shell.run(*pip, "install", "--no-index", "--only-binary=:all:", "-f", shell.build / "dist", "lateconf")
    assert "manylinux_2_28" in next(shell.project.glob("venv/lib/*/site-packages/lateconf-*/WHEEL")).read_text()
    [module] = shell.project.glob("venv/lib/python3.??/site-packages/lateconf/_binding/*.so")
    for binary in (module, shell.project / "venv/bin/lateconf"):
        headers = check_needs_only_glibc(shell, binary)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    check_program(shell, shell.project / "venv/bin/lateconf")
    for team in ("red", "blue"):
        shell.write(f"{team}/ansible.cfg", f"[defaults]\nremote_user = {team}\n")
    assert shell.run(pip[0], "-c", RUN_TWO_TEAMS).stdout == "red blue\n"


def test_pip_from_git(shell):
    pip = make_venv(shell)
    offline_options = "--no-index", "--no-build-isolation", "--no-cache-dir"
    # With the compiler, paths and flags of build/release, most objects come from ccache.
    defines = "CMAKE_UNITY_BUILD_RELOCATABLE=ON", f"LATECONF_WERROR={os.environ.get('LATECONF_WERROR', 'OFF')}"
    cache_options = "-Cbuild-dir=build/wheel", *(f"-Ccmake.define.{define}" for define in defines)
    shell.env["CCACHE_BASEDIR"] = str(shell.tmp)
    installed = shell.run(
        *pip, "install", "-v", *offline_options, *cache_options, f"git+file://{shell.root}", timeout=900
    )
    assert not re.search(
        "(?i)deprecated.*(pyproject|tool.scikit)|(pyproject|tool.scikit).*deprecated", installed.stderr
    )
    assert f"working CXX compiler: {shutil.which(COMPILER[0])} " in installed.stderr  # Not the one that built Python.
    check_program(shell, shell.project / "venv/bin/lateconf")
    assert shell.run(pip[0], "-c", USE_PACKAGE).stdout == "9 True\n"
    assert list(shell.project.glob("venv/lib/*/site-packages/lateconf/py.typed"))
    shell.write("ansible.toml", "include = 'ansible.cfg'\ndefaults.forks = 8")
    script = "import ansible.constants as C; print(C.DEFAULT_FORKS)"
    assert [shell.run(pip[0], "-c", script, env={"LATECONF_HOOK": on}).stdout for on in "01"] == ["9\n", "8\n"]
