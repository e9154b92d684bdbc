"""Lessons are files. This package reads them, checks their tasks and holds their experiments."""
