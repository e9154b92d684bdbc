"""Support vector machines: from a `Dataset` and `Settings` to a `Model`."""
