"""The solver. Read `problem`, `smo`, `newton` and `rounds` in that order."""
