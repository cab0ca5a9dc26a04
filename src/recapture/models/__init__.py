"""Parts and presets, and the posterior that they make of a season."""
