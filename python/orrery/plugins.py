"""Files of extensions. Only the user names one, on the command line or in a program."""

import importlib.machinery
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from orrery.engines import vllm
from orrery.errors import InputError, Problem
from orrery.extensions import CostSource, Lp, RouterPolicy, SchedulingPolicy

_KINDS = (RouterPolicy, SchedulingPolicy, CostSource, Lp)
# In an import, or in a class that was pickled for a node.
_USES_VLLM = re.compile(rb"(from|import) vllm\b|vllm\.v1\.")

#: The file of each plugin that has been loaded, by its name in `sys.modules`.
files_by_module: dict[str, str] = {}
#: The extensions of the command, or of each job in progress.
_registered: list[Mapping[str, object]] = []


def load_plugin(file: str | os.PathLike[str]) -> dict[str, Any]:
    """Runs a file as `--plugin` does, and returns its classes by name, for `extensions=`.

    They are those of its dict `extensions`. Without one, they are all its public classes, and an
    extension's name follows from its class's: `CacheAware` is `cache-aware`.
    """
    path = os.path.abspath(file)
    if not os.path.isfile(path):
        raise InputError([Problem("there is no such plugin", "Give a Python file.", str(file))])
    names = import_file(path, _module_name(path))
    found = names.get("extensions")
    if not isinstance(found, Mapping):
        found = {_name_of(name, value): value for name, value in names.items() if _is_users(value)}
        found = {name: value for name, value in found.items() if not name.startswith("_")}
        if not found:
            remedy = "Derive a class from orrery.RouterPolicy, SchedulingPolicy, CostSource or Lp."
            raise InputError([Problem("the plugin has no class", remedy, str(file))])
    return dict(found)


def import_file(path: str, name: str) -> dict[str, Any]:
    """Runs a file as the module `name`, which may import the files beside it. Gives its globals."""
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=path)
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    files_by_module[name] = path
    # At the end, so that nothing beside the file can stand in for an installed module.
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    try:
        # Cached bytecode would miss an edit within the same second.
        source = loader.get_data(path)
        # vLLM picks its platform as it is imported, and logs to standard output.
        with vllm.setting_up() if _USES_VLLM.search(source) else nullcontext():
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name], files_by_module[name]
        frames = error.__traceback__ and error.__traceback__.tb_next
        text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        problem = Problem(f"the plugin raised an exception:\n{text}", "Correct its code.", path)
        raise InputError([problem]) from error
    return vars(module)


def _module_name(path: str) -> str:
    """The file's stem, with underscores added for as long as that is another module's name."""
    name = os.path.splitext(os.path.basename(path))[0].replace(".", "_")
    while True:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None)
        elif spec := importlib.util.find_spec(name):
            origin = spec.origin
        else:
            return name
        if origin and os.path.abspath(origin) == path:
            return name
        name += "_"


def _is_users(value: object) -> bool:
    return isinstance(value, type) and value.__module__.split(".")[0] not in {
        "orrery",
        *sys.stdlib_module_names,
    }


def _name_of(name: str, value: type) -> str:
    if not issubclass(value, _KINDS):
        return name
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name).lower()


@contextmanager
def registered(extensions: Mapping[str, object]) -> Iterator[None]:
    """For as long as it lasts, `find_class` finds these."""
    _registered.append(extensions)
    try:
        yield
    finally:
        _registered.remove(extensions)


def find_class(name: str) -> type:
    """The registered class that a topology names: by its key, as `Class`, or as `module.Class`.

    Nothing is imported, since a file that you are sent must run no code. Raises LookupError.
    """
    for extensions in reversed(_registered):
        for key, value in extensions.items():
            if isinstance(value, type) and name in (
                key,
                value.__name__,
                f"{value.__module__}.{value.__name__}",
                f"{value.__module__.rstrip('_')}.{value.__name__}",
            ):
                return value
    raise LookupError(
        f"no class {name!r} is registered: give a file that defines or imports it as --plugin, "
        "or give the class in extensions="
    )
