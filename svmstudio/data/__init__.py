"""Rows and their labels: `Dataset`, scaling, folds, projections, and tables in files."""
