"""Text, plots and the report."""

import lazy_loader

# Lets `recapture.plots` find its package on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["plots"])
