"""Runs the body of a test in a new interpreter, that of the Ansible release under test.

A test with `@in_caller` or `@in_hooked_process` gets its arguments as JSON, and runs in the `shell` fixture's project
and environment. Those interpreters have no pytest, so its file takes `mark` from here.
"""

import ast
import json
import os
import sys
import types
import unittest


class _IgnoredMark:
    def __getattr__(self, name):
        return self

    def __call__(self, *args, **kwargs):
        return args[0] if args and isinstance(args[0], types.FunctionType) else self


mark = sys.modules["pytest"].mark if "pytest" in sys.modules else _IgnoredMark()
# The test starts jobs. Afterwards Ansible must not be imported, and no process or temp directory may be left.
in_caller = mark.usefixtures("run_in_caller")
# `lateconf.install()` has been called.
in_hooked_process = mark.usefixtures("run_in_hooked_process")

raises = unittest.TestCase().assertRaisesRegex
warns = unittest.TestCase().assertWarnsRegex


class _OperandRecorder(ast.NodeTransformer):
    """Passes the operands of each comparison in an `assert` statement through `_record_operand`."""

    def __init__(self):
        self.assert_line = None

    def visit_Assert(self, node):
        self.assert_line = node.lineno
        node.test = self.visit(node.test)
        self.assert_line = None
        return node

    def visit_Compare(self, node):
        self.generic_visit(node)
        if self.assert_line is not None:
            function, line = ast.Name("_record_operand", ast.Load()), ast.Constant(self.assert_line)
            node.left, *node.comparators = (
                ast.Call(function, [line, item], []) for item in (node.left, *node.comparators)
            )
        return node


def run_test(file, function_name, arguments, mode):
    sys.path[:1] = [os.getcwd(), os.path.dirname(file)]
    if mode == "hooked":
        import lateconf

        lateconf.install()
    operands_by_line = {}

    def record_operand(line, value):
        operands_by_line.setdefault(line, []).append(value)
        del operands_by_line[line][:-4]
        return value

    module = types.ModuleType(os.path.basename(file)[: -len(".py")])
    module.__file__, module._record_operand = file, record_operand
    sys.modules[module.__name__] = module
    with open(file, "rb") as source:
        tree = _OperandRecorder().visit(ast.parse(source.read()))
    exec(compile(ast.fix_missing_locations(tree), file, "exec"), vars(module))
    try:
        getattr(module, function_name)(**json.loads(arguments))
    except AssertionError as error:
        traceback = error.__traceback__
        while traceback.tb_next is not None:
            traceback = traceback.tb_next
        for value in operands_by_line.get(traceback.tb_lineno, ()):
            print(f"compared: {value!r:.3000}", file=sys.stderr)
        raise
    assert mode == "hooked" or "ansible" not in sys.modules, "the caller has imported Ansible"


if __name__ == "__main__":
    run_test(*sys.argv[1:])
