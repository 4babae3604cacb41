"""Lambent: the exact answer to the classic lighting equation, with shadow rays.

Keyword arguments are the command line's options, with _ for -. Bad input raises InputError, and warnings go to the
module `warnings`. Every call releases the GIL, and Ctrl-C stops it.
"""

# A process keeps the first OpenSSL that it loads. That must be the interpreter's, which in conda is later than the
# system's, or no other package could import ssl.
import ssl as _ssl  # noqa: F401

from ._core import InputError
from ._core import version as __version__
from ._fitting import fit
from ._matching import compare, diagnose
from ._scene import Frame, Scene

__all__ = ["Frame", "InputError", "Scene", "__version__", "compare", "diagnose", "fit"]
