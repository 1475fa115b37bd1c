"""The part of the standard library that a bot may import. `docs/hosted-python.md` lists it."""

from __future__ import annotations

import contextlib
import encodings
import importlib
import posix
import sys

from . import imports

_OFFERED = """
    __future__ abc annotationlib argparse array ast atexit base64 binascii bisect builtins calendar
    cmath cmd code codecs codeop collections colorsys compression configparser contextlib
    contextvars copy copyreg csv dataclasses datetime decimal difflib dis encodings enum errno
    filecmp fileinput fnmatch fractions functools gc genericpath getopt gettext glob graphlib gzip
    hashlib heapq hmac html importlib inspect io ipaddress itertools json keyword linecache locale
    logging marshal math mimetypes ntpath numbers opcode operator optparse os pathlib pickle
    pickletools pkgutil platform plistlib posix posixpath pprint queue quopri random re reprlib
    runpy sched secrets shlex shutil stat statistics string stringprep struct symtable sys tarfile
    textwrap time timeit token tokenize tomllib traceback types typing unicodedata unittest urllib
    uuid warnings wave weakref xml zipfile zlib
"""

# Parts of those packages, and what the modules above import only when some function is called.
_INNER = """
    _ast_unparse _colorize _pylong _strptime _suggestions collections.abc compression.gzip
    compression.zlib html.parser importlib.abc importlib.readers importlib.resources._adapters
    importlib.resources.readers string.templatelib unittest._log urllib.parse xml.dom.expatbuilder
    xml.dom.minidom xml.etree.ElementTree
"""


def load() -> None:
    """Imports it all, and then hides what it needs but would not work for a bot."""
    offered = _OFFERED.split()
    for name in [*offered, *_INNER.split()]:
        importlib.import_module(name)
    for file in sorted(posix.listdir(encodings.__path__[0])):
        # A few codecs are only for Windows, or need a library that is not built in.
        with contextlib.suppress(ImportError):
            if not file.startswith("_"):
                importlib.import_module(f"encodings.{file.removesuffix('.py')}")
    public = {name for name in sys.stdlib_module_names if not name.startswith("_")}
    imports.forget(*public.difference(offered), "_socket")
