"""Compiles the statements of a module that depend on some of its lines, so that they can be executed again."""

from __future__ import annotations

import ast
import sys
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, ModuleType

_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.If, ast.Try, ast.Import, ast.ImportFrom)
_NESTED_STATEMENTS = (*_ASSIGNMENTS, ast.Expr, ast.For, ast.Pass)


class UnsupportedStatementError(Exception):
    """A statement may have an effect that executing it again would duplicate or miss."""


class Replay(NamedTuple):
    # Each takes the module, and they are in source order.
    steps: list[Callable[[ModuleType], None]]
    # The module's global variables that the steps assign.
    global_names: frozenset[str]


@lru_cache(maxsize=None)
def parse_file(file: str) -> ast.Module:
    with open(file, "rb") as source:
        return ast.parse(source.read(), file)


@lru_cache(maxsize=None)
def list_imported_names(file: str) -> list[tuple[str, str, int]]:
    """Return the module, the name and the line of each top-level `from module import name` in `file`."""
    statements = [node for node in parse_file(file).body if isinstance(node, ast.ImportFrom)]
    return [(node.module or "", alias.name, node.lineno) for node in statements for alias in node.names]


@lru_cache(maxsize=None)
def compile_replay(file: str, lines: frozenset[int]) -> Replay:
    """Return the steps that repeat the statements on `lines` of `file`, and those that share a variable with them.

    Raises `UnsupportedStatementError` if one of those cannot be repeated, and `OSError` if `file` cannot be read.
    """
    return _compile_scope(file, (), parse_file(file).body, lines, frozenset())


def _compile_scope(
    file: str, class_path: tuple[str, ...], body: list[ast.stmt], lines: frozenset[int], outer_names: frozenset[str]
) -> Replay:
    lines_by_index: dict[int, set[int]] = {}
    for line in lines:
        indexes = [index for index, statement in enumerate(body) if _get_first_line(statement) <= line]
        if not indexes:
            raise UnsupportedStatementError(f"{file}:{line} is in the header of a class")
        lines_by_index.setdefault(indexes[-1], set()).add(line)
    selected = {index for index in lines_by_index if not isinstance(body[index], ast.ClassDef)}
    stored_names = _add_dependent_statements(body, selected, outer_names)

    steps: list[Callable[[ModuleType], None]] = []
    for index, statement in enumerate(body):
        if index in selected:
            steps.append(_compile_step(file, class_path, statement))
        if isinstance(statement, ast.ClassDef):
            inner_path, inner_lines = (*class_path, statement.name), frozenset(lines_by_index.get(index, ()))
            steps += _compile_scope(file, inner_path, statement.body, inner_lines, outer_names | stored_names).steps
    return Replay(steps, stored_names)


def _add_dependent_statements(body: list[ast.stmt], selected: set[int], outer_names: frozenset[str]) -> frozenset[str]:
    """Add to `selected` each index whose statement uses a variable that they assign, and return those variables."""
    while True:
        stored_names = frozenset().union(*(_list_names(body[index]).stored for index in selected))
        changed_names = stored_names | outer_names
        dependents = {index for index, statement in enumerate(body) if _list_names(statement).used & changed_names}
        if dependents <= selected:
            return stored_names
        selected |= dependents


def _get_first_line(statement: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


class _Names(NamedTuple):
    stored: frozenset[str]
    # Stored or loaded.
    used: frozenset[str]


@lru_cache(maxsize=None)
def _list_names(statement: ast.stmt) -> _Names:
    """The name of a function or a class is not included, since a replay updates that object in place."""
    stored: set[str] = set()
    loaded: set[str] = set()
    for node in _walk_evaluated_nodes(statement):
        if isinstance(node, ast.Name):
            (loaded if isinstance(node.ctx, ast.Load) else stored).add(node.id)
        elif isinstance(node, ast.alias):
            stored.add(node.asname or node.name)
    return _Names(frozenset(stored), frozenset(stored | loaded))


def _walk_evaluated_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the bodies of functions and classes and the variables of comprehensions."""
    yield node
    children: list[Any]
    if isinstance(node, (ast.FunctionDef, ast.Lambda)):
        children = [*node.args.defaults, *filter(None, node.args.kw_defaults), *getattr(node, "decorator_list", ())]
    elif isinstance(node, ast.ClassDef):
        children = [*node.bases, *node.keywords, *node.decorator_list]
    elif isinstance(node, ast.comprehension):
        children = [node.iter, *node.ifs]
    else:
        children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from _walk_evaluated_nodes(child)


def clear_syntax_trees() -> None:
    parse_file.cache_clear()
    _list_names.cache_clear()


def _compile_step(file: str, class_path: tuple[str, ...], statement: ast.stmt) -> Callable[[ModuleType], None]:
    def compile_tuple(items: list[ast.expr]) -> CodeType:
        expression = ast.Expression(ast.copy_location(ast.Tuple(items, ast.Load()), statement))
        return compile(expression, file, "eval", dont_inherit=True)

    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list and not statement.args.kwonlyargs:
        code = compile_tuple(statement.args.defaults)
        return partial(_update_definition, class_path, statement.name, "__defaults__", code)
    if isinstance(statement, ast.ClassDef) and not statement.decorator_list and not statement.keywords:
        return partial(_update_definition, class_path, statement.name, "__bases__", compile_tuple(statement.bases))

    nested = [node for node in _walk_evaluated_nodes(statement) if isinstance(node, ast.stmt)]
    if not isinstance(statement, _ASSIGNMENTS) or not all(isinstance(node, _NESTED_STATEMENTS) for node in nested):
        raise UnsupportedStatementError(f"{file}:{statement.lineno} is not an assignment")
    names = _list_names(statement).stored
    if isinstance(statement, ast.AnnAssign) and statement.value is not None:  # Its annotation may not be evaluable.
        statement = ast.copy_location(ast.Assign([statement.target], statement.value), statement)
    module = ast.parse("")
    module.body = [statement]
    return partial(_execute_assignment, class_path, names, compile(module, file, "exec", dont_inherit=True))


def _update_definition(class_path: tuple[str, ...], name: str, field: str, code: CodeType, module: ModuleType) -> None:
    owner = reduce(getattr, class_path, module)
    setattr(vars(owner)[name], field, eval(code, vars(module), dict(vars(owner))))


def _execute_assignment(class_path: tuple[str, ...], names: frozenset[str], code: CodeType, module: ModuleType) -> None:
    owner = reduce(getattr, class_path, module)
    old_values = {name: vars(owner).get(name) for name in names}
    namespace = dict(vars(owner)) if class_path else vars(module)
    exec(code, vars(module), namespace)
    for name in names & namespace.keys():
        setattr(owner, name, _merge_values(old_values[name], namespace[name]))


def is_updated_in_place(value: object) -> bool:
    """Return whether a replay keeps the identity of `value`, to which other objects refer."""
    return type(value).__module__ in _IN_PLACE_UPDATES


def _merge_values(old_value: Any, new_value: Any) -> Any:
    if not is_updated_in_place(old_value):
        return new_value
    _IN_PLACE_UPDATES[type(old_value).__module__](old_value, new_value)
    return old_value


def _update_search_path(loader: Any, new_loader: Any) -> None:
    loader.config = new_loader.config


def _update_field_default(field: Any, new_field: Any) -> None:
    field.default = new_field.default
    # Up to Ansible 2.13, a metaclass copies the default into a table of each class that has the field.
    base_class = sys.modules["ansible.playbook.base"].FieldAttributeBase
    classes = [base_class] if "_attributes" in vars(base_class) else []
    for field_class in classes:
        classes += field_class.__subclasses__()
        defaults = getattr(field_class, "_attr_defaults", field_class._attributes)
        for name in defaults:
            if field_class._valid_attrs[name] is field:
                defaults[name] = field.default


# By the module that defines the value's class.
_IN_PLACE_UPDATES = {"ansible.plugins.loader": _update_search_path, "ansible.playbook.attribute": _update_field_default}
