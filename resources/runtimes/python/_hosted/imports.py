"""Decides what `import` finds: the submitted files, then the loaded library, and nothing else."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from . import files, system

# Python has loaded these before any script starts, so no file beside the script can replace them.
_ALWAYS_LOADED = {"abc", "codecs", "encodings", "io", "os", "stat", *sys.builtin_module_names}


class Loader(SourceFileLoader):
    """Python's own loader, which minds a BOM and line endings, but without its `.pyc` files."""

    def get_data(self, path: str) -> bytes:
        return files.open_raw(path).read()

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        # Python's own error for this names neither the cause nor the file.
        if (null := source.find(b"\0")) >= 0:
            place = (self.path, 1 + source.count(b"\n", 0, null), None, "")
            raise SyntaxError("this file is not UTF-8 text; save it as UTF-8", place)
        return compile(source, self.path, "exec", dont_inherit=True)


class _Finder(PathFinder):
    """Python's own finder, which now sees only the submitted files, and says so."""

    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if spec or any(folder.startswith(files.ROOT) for folder in path or ()):
            return spec
        raise ModuleNotFoundError(
            f"No module named {fullname!r}: a hosted bot can import only its own files and part of "
            f"the standard library. A connected bot may use {fullname}",
            name=fullname,
        )

    @staticmethod
    def invalidate_caches() -> None:
        """The files never change."""


_real_find_spec = importlib.util.find_spec


def _find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
    """A bot may ask whether an optional module is there, and must get `None` if it is not."""
    try:
        return _real_find_spec(name, package)
    except ModuleNotFoundError:
        return None


def seal() -> None:
    """From now on, a module that is not loaded can come only from the mounted files."""
    system.replace_posix()
    sys.path[:] = [files.ROOT]
    sys.path_hooks[:] = [FileFinder.path_hook((Loader, [".py"]))]
    sys.path_importer_cache.clear()
    sys.meta_path[:] = [_Finder]
    importlib.util.find_spec = _find_spec


def prefer(submitted: Iterable[str]) -> None:
    """Lets the author's `queue.py`, say, hide the library's `queue`, as it does at home."""
    sys.path_importer_cache.clear()
    for path in submitted:
        name = path.removesuffix("/__init__.py").removesuffix(".py")
        if name != path and name in sys.stdlib_module_names and name not in _ALWAYS_LOADED:
            forget(name)


def forget(*names: str) -> None:
    """Unloads these modules, and those inside them. Code that has them can still use them."""
    inner = tuple(f"{name}." for name in names)
    for loaded in [it for it in sys.modules if it in names or it.startswith(inner)]:
        del sys.modules[loaded]
