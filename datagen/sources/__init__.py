"""Readers that turn users' files into passages."""
