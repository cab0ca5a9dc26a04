"""The same models in JAGS and PyMC, to test and time our sampler against.

Nothing here imports `recapture`, so a mistake cannot be shared with it.
"""
