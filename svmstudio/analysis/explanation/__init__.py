"""Why a model decides as it does: which features matter, and what pulls on one row."""
