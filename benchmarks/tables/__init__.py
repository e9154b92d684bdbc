"""The solver on wide, many-class, linear and sparse tables, beside its peers.

python -m benchmarks.tables [rbf linear text predict] [memory cores search]
"""
