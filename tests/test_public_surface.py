"""What users' programs and scripts rely on. Lines may be added to public_surface.txt, but never changed or removed.

A call may gain parameters that have defaults, after those that it had, and a union may gain members.
"""

import ast
import enum
import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import typer

from tiddlycam import rules
from tiddlycam.cli.app import app

ROOT = Path(__file__).parents[1]
PROMISED = Path(__file__).with_name("public_surface.txt").read_text(encoding="utf-8").splitlines()


def _is_public(parameter):
    return parameter.name != "self" and not parameter.name.startswith("_")


def parameters(function):
    """Without annotations, which each version of Python prints in its own way."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if _is_public(each)]
    return str(inspect.Signature(bare)).replace(repr(rules.Variant()), "Variant()")


def library():
    for name in rules.__all__:
        value = getattr(rules, name)
        if inspect.isfunction(value):
            yield f"rules.{name}{parameters(value)}"
        elif not inspect.isclass(value):
            yield f"rules.{name} = {' | '.join(sorted(each.__name__ for each in value.__args__))}"
        elif issubclass(value, Exception):
            yield f"rules.{name} is a {value.__base__.__name__}"
        else:
            if not issubclass(value, enum.Enum):
                yield f"rules.{name}{parameters(value)}"
            yield from members(name, value)


def members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"rules.{name}.{each.name} = {each.value!r}" for each in kind)
    for member, value in sorted(vars(kind).items()):
        if member.startswith("_"):
            continue
        if inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            yield f"rules.{name}.{member}{parameters(getattr(kind, member))}"
        elif isinstance(value, property) or hasattr(value, "attrname"):
            yield f"rules.{name}.{member}"


def command_line():
    group = typer.main.get_command(app)
    yield from (f"tiddlycam {flag}" for option in group.params for flag in option.opts)
    for name, command in group.commands.items():
        for each in command.params:
            if each.param_type_name == "argument":
                words = [each.name.upper() + "..." * (each.nargs < 0)]
            else:
                words = [*each.opts, *["VALUE"] * (not each.is_flag)]
            default = "required" if each.required else each.default and f"default {each.default}"
            yield " ".join(["tiddlycam", name, *words, *[f"({default})"] * bool(default)])


def honours(line, promise):
    if " | " in promise:
        return set(promise.split()) <= set(line.split())
    if promise.endswith(")") and line.startswith(promise[:-1] + ", "):
        return "=" in line[len(promise) :].split(",")[0]
    return line == promise


def test_every_promise_is_kept():
    surface = [*library(), *command_line()]
    assert [promise for promise in PROMISED if not any(honours(line, promise) for line in surface)] == []


def test_the_library_offers_nothing_by_accident():
    assert [line for line in library() if line not in PROMISED] == []


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tiddlycam", "score", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "av", "scipy", "pydantic", "fastapi", "PIL"}


def imported():
    for path in (ROOT / "tiddlycam").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_dependencies_are_those_imported_and_none_is_for_unix_alone():
    modules = set(imported())
    assert not modules & {"fcntl", "grp", "posix", "pwd", "resource", "termios"}
    needed = modules - sys.stdlib_module_names - {"tiddlycam", "libcamera", "picamera2", "piper", "torch"}  # the extras
    owners = packages_distributions()
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert {owners[module][0].lower().replace("_", "-") for module in needed} == {
        re.match(r"[\w-]+", requirement)[0] for requirement in declared
    }
