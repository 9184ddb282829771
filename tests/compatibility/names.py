"""The public names of a build. Each has a set of facts, which a later release may only add to."""

import importlib
import inspect
import re
import subprocess
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "client/include"
LIBRARIES = ["lib/libarrayd.so.0", "lib/arrayd/arrayfire/lib/libaf.so.3"]
MODULES = ["arrayd", "arrayd.fft", "arrayd.linalg", "arrayd.random"]
CLASSES = ["arrayd.Array", "arrayd.__array_namespace_info__", "arrayd.random.Generator"]
OF_EVERY_CLASS = {*dir(type("Plain", (), {})), "__slots__", "__annotations__", "__firstlineno__"}


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def symbols(build):
    for library in LIBRARIES:
        for line in output("nm", "-D", "--defined-only", build / library).splitlines():
            yield f"{Path(library).name}:{line.split()[-1]}", []


def declarations():
    """The values of constants, the layout of structures, and the types of functions."""
    start = "#include <arrayd.h>\n"
    header = output("gcc", "-E", "-P", f"-I{INCLUDE}", "-", input=start)
    terms = ["AD_MAX_DIMS", "AD_NONE", *sorted(set(re.findall(r"\bAD_[A-Z0-9_]+\b", header)))]
    for name, body in re.findall(r"typedef struct (ad_\w+) \{(.*?)\}", header, re.DOTALL):
        terms.append(f"sizeof({name})")
        terms += [f"offsetof({name},{field})" for field in re.findall(r"(\w+)[,;]", body)]
    prints = "".join(f'printf("%lld\\n", (long long){term});' for term in terms)
    source = f"{start}#include <stdio.h>\nint main(void) {{ {prints} }}"
    with tempfile.TemporaryDirectory() as folder:
        output("gcc", f"-I{INCLUDE}", "-aux-info", "types", "-xc", "-", input=source, cwd=folder)
        for term, value in zip(terms, output(f"{folder}/a.out").split(), strict=True):
            yield f"c:{term}", [value]
        types = Path(folder, "types").read_text().replace("const ", "")
    for result, name, parameters in re.findall(r"extern (.*?)\b(ad_\w+) (\(.*\));", types):
        yield f"c:{name}", [(result + parameters).replace(" ", "")]


def parameters(function):
    """Each keyword, and its place if it may also be given by position."""
    if str(getattr(function, "__module__", "")).startswith("numpy"):
        return
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return
    for place, parameter in enumerate(signature.parameters.values()):
        if parameter.name == "self":
            continue
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            yield parameter.name
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            yield f"{parameter.name}@{place}"


def python_names():
    for path in MODULES:
        module = importlib.import_module(path)
        for name in getattr(module, "__all__", None) or dir(module):
            if not name.startswith("_") or name.startswith(("__array", "__version")):
                yield f"python:{path}.{name}", list(parameters(getattr(module, name)))
    for path in CLASSES:
        module, _, name = path.rpartition(".")
        owner = getattr(importlib.import_module(module), name)
        for name in sorted(set(dir(owner)) - OF_EVERY_CLASS):
            if name.startswith("__") or not name.startswith("_"):
                yield f"python:{path}.{name}", list(parameters(getattr(owner, name)))


def command_lines(build):
    for flag in re.findall(r"--[a-z-]+", output(build / "bin/arrayd", "--help")):
        yield f"arrayd:{flag}", []
    usage = output(build / "bin/arrayctl", "--help")
    commands = usage.partition("Commands:\n")[2].partition("\n\n")[0]
    for command, rest in re.findall(r"^  ([a-z]+(?: [a-z]+)?)(.*)", commands, re.MULTILINE):
        yield f"arrayctl:{command.replace(' ', '-')}", re.findall(r"--[a-z-]+", rest)
    for flag in re.findall(r"--[a-z-]+", usage):
        yield f"arrayctl:{flag}", []


def collect(build):
    names = {}
    for name, facts in *symbols(build), *declarations(), *python_names(), *command_lines(build):
        names.setdefault(name, set()).update(facts)
    return names


def save(names, path):
    path.write_text(
        "".join(" ".join([name, *sorted(names[name])]) + "\n" for name in sorted(names))
    )


def load(path):
    return {name: set(facts) for name, *facts in map(str.split, path.read_text().splitlines())}


def broken(old, new):
    return [
        f"{name} had {sorted(facts)} and has {sorted(new[name])}"
        if name in new
        else f"{name} is gone"
        for name, facts in old.items()
        if name not in new or not facts <= new[name]
    ]
