"""The INI reader beside Python's configparser, which is Ansible's."""

import configparser
import importlib
import random

import pytest

INDENTS = ["", "", "", "", " ", "  ", "\t", "\u00a0", "\f"]
STARTS = [
    "[a]",
    "[b]",
    "[c c]",
    "[DEFAULT]",
    "[]",
    "[a]b]",
    "[x",
    "#",
    ";",
    "",
    "",
    "k",
    *(f"{key}{sign}" for key in "klmnoKp" for sign in ("=", " : ")),
]
PIECES = ["v", " ", "\t", "=", ":", ";", " ;", "#", " #", '"', "%(x)s", "]", "é", "\u2003", "\x1c", "\\"]


def generated_file(dice):
    lines = [
        dice.choice(INDENTS) + dice.choice(STARTS) + "".join(dice.choices(PIECES, k=dice.choice([0, 0, 1, 3])))
        for _ in range(dice.randrange(7))
    ]
    return dice.choice(["\n", "\r\n"]).join(["[top]"] * (dice.random() < 0.9) + lines) + dice.choice(["", "\n"])


def read_by_python(parser, text):
    parser.clear()  # A new parser for each file would make the test half as long again.
    parser.defaults().clear()
    try:
        parser.read_string(text)
    except configparser.Error:
        return None
    return {
        (name, key, value)
        for name, keys in {"DEFAULT": parser.defaults(), **parser._sections}.items()
        for key, value in keys.items()
    }


@pytest.mark.slow
def test_it_agrees_on_100_000_generated_files(shell, monkeypatch):
    monkeypatch.syspath_prepend(shell.package)
    core = importlib.import_module("lateconf._binding")
    dice, path, accepted = random.Random(1), shell.project / "a.cfg", 0
    parser = configparser.RawConfigParser(inline_comment_prefixes=(";",))
    with path.open("wb", buffering=0) as file:
        for _ in range(100_000):
            text = generated_file(dice)
            file.seek(0)
            file.truncate(file.write(text.encode()))
            try:
                ours = set(core.Engine("", path, {}).list_entries())
            except core.Error:
                ours = None
            assert ours == read_by_python(parser, text), text
            accepted += ours is not None
    assert 30_000 < accepted < 90_000
