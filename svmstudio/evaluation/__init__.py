"""Judging models on rows they did not train on: folds, metrics and the parameter search."""
