"""Parts and presets, and the posterior that they make of a season."""

import lazy_loader

# Lets `recapture.parts` find its module on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["parts"])
