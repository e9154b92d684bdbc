"""What the inspector shows, as numbers, formulas and marks."""
