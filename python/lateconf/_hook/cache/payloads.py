"""Builds modules' payloads faster, with the same result.

Ansible still finds and reads every source for every job. Only two steps are cached, each of which depends on
nothing but a source's text: listing its imports, and compressing it.
"""

from __future__ import annotations

import ast
import marshal
import os
import threading
import zipfile
from typing import Any, Callable

from ..release import Release
from ..wrapping import ModuleProxy, wrap_function
from .store import PayloadBuild

_current = threading.local()


def _get_current_build() -> PayloadBuild | None:
    return getattr(_current, "build", None)


class _LazyTree:
    """A source that is known to parse, and is parsed only if its tree is accessed."""

    def __init__(self, source: str | bytes, parse: Callable[[], Any]) -> None:
        self.source = source
        self._parse = parse
        self._parsed: Any = None

    def parse_source(self) -> Any:
        self._parsed = self._parsed or self._parse()
        return self._parsed

    def __getattr__(self, name: str) -> Any:
        return getattr(self.parse_source(), name)


def _parse_lazily(source: Any, parse: Callable[[], Any]) -> Any:
    build = _get_current_build()
    if build is None or getattr(_current, "is_finding", False):
        return parse()
    tree, results = _LazyTree(source, parse), build.get_results(source)
    if "parses" not in results:
        tree.parse_source()
        results["parses"] = build.is_modified = True
    return tree


def _compile(source: Any, file: str, mode: str, flags: int = 0, *args: Any, **kwargs: Any) -> Any:
    def parse() -> Any:
        return compile(source, file, mode, flags, *args, **kwargs)

    return _parse_lazily(source, parse) if flags == ast.PyCF_ONLY_AST and mode == "exec" else parse()


def _parse(source: Any, *args: Any, **kwargs: Any) -> Any:
    return ast.parse(source, *args, **kwargs) if args or kwargs else _parse_lazily(source, lambda: ast.parse(source))


def _unwrap_tree(value: Any) -> Any:
    return value.parse_source() if isinstance(value, _LazyTree) else value


class _ImportFinder:
    """A proxy for a ModuleDepFinder, whose results are its sets. It forwards other attributes to a real one."""

    def __init__(self, finder_class: Any, *args: Any, **kwargs: Any) -> None:
        self._finder_class, self._args, self._kwargs = finder_class, args, kwargs
        self._visited: list[Any] = []
        self._finder: Any = None
        for source in args:
            if isinstance(source, (_LazyTree, bytes)):
                self._load_results(source)

    def visit(self, tree: Any) -> None:
        self._visited.append(tree)
        self._finder = None
        self._load_results(tree)

    def _get_real_finder(self) -> Any:
        if self._finder is None:
            _current.is_finding = True
            try:
                self._finder = self._finder_class(*map(_unwrap_tree, self._args), **self._kwargs)
            finally:
                _current.is_finding = False
            for tree in self._visited:
                self._finder.visit(_unwrap_tree(tree))
        return self._finder

    def _load_results(self, source: Any) -> None:
        build = _get_current_build()
        if build is None or not isinstance(source, (_LazyTree, bytes)) or len(self._visited) > 1:
            return
        results = build.get_results(source.source if isinstance(source, _LazyTree) else source)
        other_args = [item for item in self._args if item is not source]
        key = f"imports {self._finder_class.version} {other_args!r} {self._kwargs!r}"
        if key not in results:
            found = {name: value for name, value in vars(self._get_real_finder()).items() if isinstance(value, set)}
            try:
                results[key], build.is_modified = marshal.dumps(found), True
            except ValueError:  # Objects of Ansible's own, such as embedded files.
                return
        vars(self).update(marshal.loads(results[key]))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._get_real_finder(), name)


class _Compressor:
    def __init__(self, real: Any, build: PayloadBuild, method: str) -> None:
        self._real, self._build, self._method = real, build, method
        self._parts: list[bytes] = []

    def compress(self, data: bytes) -> bytes:
        self._parts.append(data)
        return b""

    def flush(self) -> bytes:
        data = b"".join(self._parts)
        results = self._build.get_results(data)
        if self._method not in results:
            results[self._method], self._build.is_modified = self._real.compress(data) + self._real.flush(), True
        compressed: bytes = results[self._method]
        return compressed


class _ZipFile(zipfile.ZipFile):
    def open(self, name: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
        file: Any = super().open(name, mode, *args, **kwargs)
        build = _get_current_build()
        if build is not None and getattr(file, "_compressor", None) is not None:
            method = f"compressed {file._zinfo.compress_type} {file._zinfo._compresslevel}"
            file._compressor = _Compressor(file._compressor, build, method)
        return file


def _find_once(original: Any, locator: Any, name_parts: tuple[str, ...]) -> Any:
    """Each `from x import y` looks for `x` again. Within one payload, the first result is reused."""
    build = _get_current_build()
    if build is None:
        return original(locator, name_parts)
    if name_parts not in build.located:
        before = dict(vars(locator))
        found = original(locator, name_parts)
        build.located[name_parts] = (
            found,
            {name: value for name, value in vars(locator).items() if name not in before or before[name] is not value},
        )
    found, attributes = build.located[name_parts]
    vars(locator).update(attributes)
    return found


def cache_payload_steps(module: Any, release: Release) -> None:
    finder = module.ModuleDepFinder

    def new_finder(finder_class: Any, *args: Any, **kwargs: Any) -> Any:
        """The class keeps its name, by which it calls its base; only its instances are proxies."""
        is_real = _get_current_build() is None or getattr(_current, "is_finding", False)
        return object.__new__(finder_class) if is_real else _ImportFinder(finder_class, *args, **kwargs)

    def build_payload(original: Any, *args: Any, **kwargs: Any) -> Any:
        build = _current.build = PayloadBuild()
        try:
            payload = original(*args, **kwargs)
        finally:
            _current.build = None
        build.save()
        return payload

    # Ansible may be upgraded under a server, between the imports of two of its forks.
    finder.version = os.stat(module.__file__).st_ctime_ns
    finder.__new__ = staticmethod(new_finder)
    module.compile = _compile
    module.ast = ModuleProxy(ast, parse=_parse)
    module.zipfile = ModuleProxy(zipfile, ZipFile=_ZipFile)
    if release.has_routing:
        wrap_function(module.LegacyModuleUtilLocator, "_find_module", _find_once)
    wrap_function(module, "_find_module_utils", build_payload)
