"""Lists what programs may rely on. After adding to it:

python -m tests.releases.surface > tests/releases/surface.txt
"""

import inspect
import pkgutil
import re

import typer
from pydantic import BaseModel

import reeltext
from reeltext.cli.main import app
from reeltext.models import spec
from reeltext.steps.inventory import TABLES
from reeltext.study.settings import Settings
from tests.releases import first_task
from tests.support.manual import examples

_FUNCTIONS = [
    *(f"reeltext:{name}" for name in reeltext.__all__),
    "reeltext.formats.model.load:TunedModel",
    "reeltext.method.it_rope:temporal_positions",
]


def surface():
    imported = re.findall(
        r"^from (reeltext\S*) import (.*)",
        "".join(examples("extending.md") + examples("local-models.md"))
        + inspect.getsource(first_task),
        re.MULTILINE,
    )
    seams = [f"{module}:{name}" for module, names in imported for name in names.split(", ")]
    specs = (spec.LocalSpec, spec.HostedSpec, spec.OcrSpec, spec.PythonSpec)
    return sorted(
        {
            *_commands("reeltext", typer.main.get_command(app)),
            *(line for name in _FUNCTIONS + seams for line in _callables(name)),
            *_keys("study.toml", Settings),
            *(line for kind in specs for line in _keys("model.toml", kind)),
            *(f"table {name} {' '.join(table.schema)}" for name, table in TABLES.items()),
        }
    )


def _commands(name, command):
    arguments = [p.name.upper() for p in command.params if p.param_type_name == "argument"]
    flags = [f for p in command.params for f in (*p.opts, *p.secondary_opts) if f.startswith("-")]
    yield " ".join(["command", name, *arguments, *flags])
    for child, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name}.{child}", inner)


def _callables(name):
    found = pkgutil.resolve_name(name)
    members = vars(found).items() if inspect.isclass(found) else ()
    methods = {f"{name}.{n}": m for n, m in members if inspect.isfunction(m) and n[0] != "_"}
    for place, function in ({name: found} | methods).items():
        has_own = callable(function) and function is not reeltext.ReeltextError
        parameters = inspect.signature(function).parameters.values() if has_own else ()
        yield " ".join(["python", place, *map(_parameter, enumerate(parameters))])


def _parameter(numbered):
    """`2:name` may be given by its place, and `name=` may be left out."""
    place, parameter = numbered
    prefix = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{place}:"
    return prefix + parameter.name + ("" if parameter.default is parameter.empty else "=")


def _keys(name, section):
    yield " ".join(["settings", name, *section.model_fields])
    for key, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _keys(f"{name}:{key}", type(field.default))


if __name__ == "__main__":
    print(*surface(), sep="\n")
