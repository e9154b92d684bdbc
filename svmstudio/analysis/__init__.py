"""How good a model is, and why: validation, search, comparison and inspection."""
