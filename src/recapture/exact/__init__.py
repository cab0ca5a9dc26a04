"""One-sample posteriors, in closed form or by summation."""
