"""Generators, embedders and teachers, each behind a small protocol."""
