"""The settings of daemon.toml through lateconf, pydantic-settings and Dynaconf, from the same file."""

from __future__ import annotations

import timeit
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import inputs
import lateconf
from dynaconf import Dynaconf, Validator
from pydantic import BaseModel, BeforeValidator, ByteSize, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict, TomlConfigSettingsSource
from timing import measure_interleaved, print_row

# Neither peer reads a duration such as 1h30m, so this validator parses only the seconds that the input has.
Seconds = Annotated[timedelta, BeforeValidator(lambda text: int(text[:-1]) if isinstance(text, str) else text)]


class Service(BaseModel):
    name: str
    alias: str | None = None
    command: list[str] = []


class Docker(BaseModel):
    image: str = "debian"
    limits: dict[str, ByteSize] = {}
    services: list[Service] = []


class Runner(BaseModel):
    url: str
    token: SecretStr
    executor: Literal["shell", "docker"] = "shell"
    limit: int = Field(1, ge=1)
    tags: list[str] = []
    timeout: Seconds = timedelta(hours=1)
    memory: ByteSize = ByteSize(1 << 30)
    privileged: bool = False
    docker: Docker = Docker()


class Listen(BaseModel):
    address: str = "localhost"
    ports: list[int] = []


class Cache(BaseModel):
    max_size: ByteSize = ByteSize(2 << 30)
    shared: bool = False


class Daemon(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DAEMON_", env_nested_delimiter="__", toml_file="members20.toml")
    concurrent: int = Field(1, ge=1, le=64)
    check_interval: Seconds = timedelta(seconds=3)
    log_level: Literal["debug", "info", "warn"] = "info"
    state_dir: Path = Path("/var/lib/daemon")
    listen: Listen = Listen()
    cache: Cache = Cache()
    runners: dict[str, Runner] = {}

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, env_settings: Any, **_others: Any) -> Any:
        return env_settings, TomlConfigSettingsSource(settings_cls)


def load_with_dynaconf(file: str) -> Any:
    checks = [Validator("concurrent", gte=1, lte=64), Validator("log_level", is_in=["debug", "info", "warn"])]
    return Dynaconf(settings_files=[file], envvar_prefix="DAEMON", validators=checks)


def compare_loaders() -> None:
    definitions, file = Path(__file__).with_name("daemon.toml"), inputs.write_members(20)
    loaders = [lambda: lateconf.load(definitions, file=file).settings(), Daemon, partial(load_with_dynaconf, file)]
    assert [load().runners["runner-7"].limit for load in loaders] == [8] * 3
    own_time, *peer_times = measure_interleaved(
        *(lambda load=load: timeit.timeit(lambda: load().runners, number=5) / 5 for load in loaders)
    )
    for name, peer_time in zip(("pydantic-settings", "Dynaconf"), peer_times):
        print_row("Load and check a nested file of 500 lines", own_time, name, peer_time, 2)
