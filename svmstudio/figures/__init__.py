"""Charts and formulas drawn with matplotlib, for files and for print."""
