"""How good a document's model is: scores, charts, hints and pinned models, free of any widget."""
