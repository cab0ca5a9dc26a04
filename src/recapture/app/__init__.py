"""The local page: a thin layer over the library, for those who do not program."""
