"""Fits: their summaries, diagnostics, checks and storage."""
