"""Paints marks with Qt: on the canvas, in side plots, and as typeset formulas."""
