"""The cases, a module for each topic.

Kernels are defined inside each case's function, so that its compiled module holds no other case's kernels.
"""

import importlib
import pkgutil


def register_all() -> None:
    """Import every module of this package, which enters its cases in the registry."""
    for module in pkgutil.iter_modules(__path__, prefix=f"{__name__}."):
        importlib.import_module(module.name)
