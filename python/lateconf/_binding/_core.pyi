import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from typing_extensions import TypeAlias

from .resolved_setting import ResolvedSetting
from .settings import Problems, Settings

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
# None unsets a variable.
_VariableChanges: TypeAlias = dict[str, str | None]

__version__: str

class Origin:
    """Where a value came from. `repr` gives `file:line`, `env: NAME` or `default`."""
    @property
    def layer(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def section(self) -> str: ...
    @property
    def key(self) -> str: ...

class Diagnostic:
    """One problem. `repr` gives it compiler style; it never holds a secret."""
    @property
    def severity(self) -> str: ...
    @property
    def cause(self) -> str: ...
    @property
    def setting(self) -> str: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def message(self) -> str: ...
    @property
    def expected(self) -> str: ...
    @property
    def fix(self) -> str: ...

class Error(Exception):
    diagnostics: list[Diagnostic]

class UnknownSettingError(Error, KeyError): ...

class UnsetType:
    """The type of `UNSET`, which is its only instance."""

UNSET: UnsetType
"""An override that restores the setting's default, whatever the files and the environment set."""

class Setting:
    """A value and its origin. The value is None if `diagnostics` holds an error."""
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def overridden(self) -> list[tuple[Origin, Any]]: ...
    @property
    def depends_on(self) -> list[str]: ...
    @property
    def variables(self) -> list[str]:
        """The environment variables that were interpolated into the value."""

    @property
    def diagnostics(self) -> list[Diagnostic]: ...

class Config(Mapping[str, Any]):
    """An immutable snapshot of typed settings. Reading it has no side effect.

    Its pickle holds its environment and the text of its files, with any secrets in them.
    """
    def __getitem__(self, name: str) -> Any:
        """Raise `Error` for a bad value, and `UnknownSettingError` for an unknown name.

        A group gives a dict of its members, and `GROUP.MEMBER.SETTING` one member's setting.
        """
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...
    def keys(self) -> list[str]: ...  # type: ignore[override]
    def explain(self, name: str) -> Setting:
        """By any name that `lateconf get` takes, such as `forks` or `ssh.retries`. Raises `Error` for another."""
    def check(self) -> list[Diagnostic]:
        """Every problem at once. For settings of your own, that includes names that nothing reads."""
    def settings(self) -> Settings:
        """Check all, and return the values. Raises `Error` with every problem if any is an error."""
    def with_check(self, check: Callable[[Config, Problems], object]) -> Config:
        """A view that also has `check`, which may let the `Error` of a bad value pass."""
    def with_overrides(
        self,
        direct: Mapping[str, Any] | None = None,
        *,
        variables: Mapping[str, Any] | None = None,
        keywords: Mapping[str, Any] | None = None,
        command_line: Mapping[str, Any] | None = None,
    ) -> Config:
        """A view with further layers on top; this one stays as it is.

        `direct` takes any name that `lateconf get` takes, and raises `UnknownSettingError` for another.
        `UNSET` restores a setting's default. `None` sets nothing, and raises `Error` for a path or a secret that
        this config sets. `""` raises `Error` for a type that has no empty value.
        """
    @property
    def environment(self) -> dict[str, str]: ...
    @property
    def cwd(self) -> str: ...
    @property
    def _names_file(self) -> bool: ...
    def _with_environment(self, environment: Mapping[str, str] | Mapping[bytes, bytes], cwd: _Path) -> Config: ...
    @property
    def files(self) -> list[str]:
        """The config file, then what it includes."""
    @property
    def file_warnings(self) -> list[Diagnostic]: ...

def load(
    definitions: _Path | None = None,
    *,
    file: _Path | None = None,
    environment: Mapping[str, str] | None = None,
    cwd: _Path | None = None,
    ansible: _Path | None = None,
    env_files: Iterable[_Path] = (),
) -> Config:
    """Load your own `definitions`, or those of the Ansible installed at `ansible` or else for this interpreter.

    With `ansible="none"`, or with no Ansible, the embedded ones serve.

    A made-up `environment` has the working directory `/` unless `cwd` gives one. Raises `Error` for a broken file.
    """

class Finding:
    """A problem in a config, as `lateconf validate` reports it."""

    @property
    def diagnostic(self) -> Diagnostic: ...
    @property
    def text(self) -> str:
        """The line that it is about, with a secret masked."""

    @property
    def is_problem(self) -> bool:
        """False for a notice."""

    @property
    def migration(self) -> str | None:
        """`certain` or `guess`, if a migration can correct it."""

class Migration:
    """What migrating one file would do."""

    @property
    def path(self) -> Path: ...
    @property
    def text(self) -> str: ...
    @property
    def diff(self) -> str:
        """Empty if there is nothing to change."""

    @property
    def changes(self) -> list[tuple[Finding, list[str]]]:
        """Each with the values in effect that it alters."""

    @property
    def left(self) -> list[Finding]: ...
    def write(self) -> Path | None:
        """Replace the file, and return the path of its backup; None if there is nothing to change."""

def validate(config: Config, *, rules: Iterable[_Path] = (), show_secrets: bool = False) -> list[Finding]:
    """Every problem with the config's files and variables, typos and old names included."""

def plan_migration(
    config: Config, *, guess: bool = False, rules: Iterable[_Path] = (), show_secrets: bool = False
) -> list[Migration]:
    """One for each of the config's files. This writes nothing."""

def write_converted(config: Config, to: str) -> Path:
    """Write the config as `toml` or `ini` beside its file, and return the new file."""

def run_config_command(
    argv: Iterable[str], definitions: _Path, checks: Iterable[Callable[[Config, Problems], object]] = ()
) -> int:
    """Run `validate`, `migrate`, `explain`, `get`, `dump`, `init` or `schema`, and return the exit status.

    `argv[0]` is the argument that selects these commands, such as `config`, and `argv[1]` is the command. `validate`
    also applies `checks`. The command uses `sys.stdin`, `sys.stdout` and `sys.stderr`, and prints errors in the config.
    Raises `Error` if the file `definitions` is invalid. Any other exception from a check or a stream propagates.
    """

class TmpBase:
    """Where temp directories go. It is shared, so it is not a path: `shutil.rmtree(base)` raises."""
    def __init__(self, location: _Path, prefix: str = ...) -> None: ...
    @property
    def location(self) -> str: ...
    @property
    def prefix(self) -> str: ...

class TmpDir:
    """A private directory, removed by `close()`, at the end of `with`, or with this object; never by a fork."""
    @property
    def path(self) -> Path: ...
    def __fspath__(self) -> str: ...
    def close(self) -> None: ...
    def keep(self) -> Path:
        """Give it up: nothing will remove it."""
    def __enter__(self) -> TmpDir: ...  # noqa: PYI034
    def __exit__(self, *exception: object) -> None: ...

class TmpFactory:
    def __init__(self, base: TmpBase) -> None: ...
    def create(self, *, brief: bool = False, sweep: bool = True) -> TmpDir:
        """`brief` shortens the name, for a directory that will hold a Unix socket.

        `sweep=False` skips the sweep that the first call in a process makes.
        """
    def reclaim(self) -> None:
        """Remove the directories of dead processes now, as the first `create()` in a process does."""
    def check(self) -> list[Diagnostic]: ...

_Reload: TypeAlias = tuple[bool, list[str], list[Diagnostic]]

class Live:
    """Private to `lateconf.LiveConfig`."""
    def __init__(self, config: Config) -> None: ...
    def current(self) -> Config: ...
    def reload(self) -> _Reload: ...
    def reload_if_changed(self) -> _Reload | None: ...
    def descriptor(self) -> int: ...

class Flag:
    """Private to `lateconf.Flags`."""
    @property
    def name(self) -> str: ...
    @property
    def spellings(self) -> list[str]: ...
    @property
    def opposite(self) -> str: ...
    @property
    def value_name(self) -> str: ...
    @property
    def help(self) -> str: ...
    def combine_values(self, values: Iterable[str]) -> Any:
        """Return the override for the `values` of all uses of this flag."""

def flags_of(definitions: _Path) -> list[Flag]: ...

class Engine:
    """A config of Ansible's settings that can follow the process's environment. Private to the hook and to jobs."""
    def __init__(self, package: str, file: _Path | None, definitions: dict[str, Any] | None) -> None:
        """Load the process's own config, and track its environment."""
    @staticmethod
    def from_config(config: Config, package: str) -> Engine:
        """Return `config` with the definitions of the Ansible in `package`. It does not track the environment."""
    @property
    def config(self) -> Config: ...
    def track_environment(self) -> Engine:
        """Return an engine that counts changes from the process's environment as it is now."""
    def is_current(self) -> bool:
        """Return False if the tracked environment has changed since this engine was created."""
    def apply_environment_changes(self) -> Engine:
        """Return an engine with those changes. A variable that the process assigned beats an override."""
    def reload_after_environment_changes(self, names_file: bool) -> Engine:
        """Like `apply_environment_changes`, but search for the config file again if a change affects the search."""
    def select_plugin(self, plugin_type: str, name: str, options: dict[str, Any]) -> Engine: ...
    def find_definition(self, name: str) -> dict[str, Any] | None:
        """Return the definition of setting `name`, without the fields that are only prose."""
    def resolve_setting(self, name: str) -> ResolvedSetting: ...
    def list_eager_settings(self, known_fields: Iterable[str]) -> list[str]:
        """Return the settings that have diagnostics, or whose definitions have a field outside `known_fields`."""
    def list_entries(self) -> list[tuple[str, str, str]]:
        """Return the section, the key and the text of each entry of the files, highest layer first."""
    def throw_if_invalid(self) -> None:
        """Raise `Error` with every bad value, those of plugins' options too."""
    def export_overrides(self) -> _VariableChanges:
        """Return the variables that encode the overrides. Raises `Error` for one that variables cannot encode."""
    def set_up_command(
        self, *, names_file: bool, command: str, launcher: Iterable[str]
    ) -> tuple[TmpDir, _VariableChanges]:
        """Return a new directory for `command`, and the variables with which it uses that directory and this config."""
    def hand_over_to_helper(self, directory: TmpDir, *, names_file: bool) -> _VariableChanges:
        """Return the variables with which stock Ansible reads this config, without overrides that have none."""
    def hand_over_to_descendants(self, directory: TmpDir, *, names_file: bool) -> _VariableChanges:
        """Return the variables that pass the overrides to the processes that a job starts."""

SHIM_DIRECTORY_NAME: str

def find_ansible_package() -> str | None:
    """Return the directory of the Ansible that would be imported, without importing it."""

def read_definition(package: str, setting: str) -> dict[str, Any] | None:
    """Return the whole definition of a base setting of the Ansible in `package`."""

def is_ansible_command(command: str) -> bool: ...
def is_directory_of(base: TmpBase, path: _Path) -> bool:
    """Return whether `path` has the form of a directory that a `TmpFactory` creates in `base`."""

def set_parent_death_signal(parent_pid: int) -> None:
    """Have this process killed when the thread of `parent_pid` that forked it ends."""

def create_memory_file() -> int:
    """Return the descriptor of a new file that is never on disk."""

def has_writer(descriptor: int) -> bool:
    """Return whether a process has the write end of the pipe open. gevent's `select.poll` cannot report this."""

def set_process_title(name: str, command_line: str) -> None:
    """Set what `ps` shows. `command_line` separates its arguments with NUL, and is cut to the original's length."""

def become_subreaper() -> None:
    """Become the parent of each descendant whose own parent ends."""
