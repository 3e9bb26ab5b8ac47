"""h5san from Python: switch checking on, collect findings, and read records.

import h5san

h5san.enable()
with h5san.collect() as findings:
    ...

PYTEST_DONT_REWRITE keeps pytest from warning that this package was imported before it.
"""

from ._activation import TooLateWarning, enable, is_selected
from ._exceptions import explain_exceptions
from ._findings import Finding, collect
from ._library import Error
from ._notebook import load_ipython_extension, unload_ipython_extension
from ._records import load
from ._transfers import Transfer, last_transfer

__all__ = [
    "Error",
    "Finding",
    "TooLateWarning",
    "Transfer",
    "collect",
    "enable",
    "last_transfer",
    "load",
    "load_ipython_extension",
    "unload_ipython_extension",
]

if is_selected():
    explain_exceptions()
