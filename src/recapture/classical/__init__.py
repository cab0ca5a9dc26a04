"""The classical estimators that reviewers ask for."""
