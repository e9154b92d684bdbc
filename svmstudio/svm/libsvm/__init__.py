"""Models in the files of LIBSVM's tools."""
