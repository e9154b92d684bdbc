"""The lessons on statistical learning theory."""
