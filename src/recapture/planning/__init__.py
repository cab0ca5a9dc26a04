"""Simulation, study design and batches."""
