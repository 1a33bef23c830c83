"""The C++ libraries, as Python sees them. `_core.pyi` is the reference."""

import _thread
import sys


def _is_main_interpreter() -> bool:
    if sys.version_info >= (3, 12):
        return bool(_thread._is_main_interpreter())  # type: ignore[attr-defined,unused-ignore]
    try:
        import _xxsubinterpreters as interpreters  # type: ignore[import-not-found,unused-ignore]
    except ImportError:  # Python 3.7 cannot tell, but mod_wsgi can.
        return not getattr(sys.modules.get("mod_wsgi"), "application_group", "")
    return bool(interpreters.get_current() == interpreters.get_main())


# In a subinterpreter, loading the compiled module would hang.
if not _is_main_interpreter():
    raise ImportError(
        "lateconf needs Python's main interpreter. Under mod_wsgi, add this line to Apache's configuration:\n"
        "    WSGIApplicationGroup %{GLOBAL}"
    )

from ._core import *  # noqa: E402, F403
from ._core import __version__ as __version__  # noqa: E402
