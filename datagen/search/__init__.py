"""Exact and lexical search, and near-duplicate detection."""
