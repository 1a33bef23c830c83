import os
import shutil

import pytest


@pytest.fixture(autouse=True)
def build_tools(shell):
    # The scripts' compiler and CMake, which need not be the system's.
    directories = [os.path.dirname(shutil.which(tool)) for tool in ("g++", "cmake")]
    shell.env["PATH"] = ":".join([*directories, shell.env["PATH"]])
    shell.env.update(
        {name: value for name, value in os.environ.items() if name.startswith(("CMAKE_", "CCACHE_", "CXX"))}
    )
    shell.env["CCACHE_DIR"] = shell.run("ccache", "-k", "cache_dir", env=dict(os.environ)).stdout.strip()
