"""Models in files: our own JSON, LIBSVM's format, and the exports."""
