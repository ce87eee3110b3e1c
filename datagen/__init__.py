"""Turn PDFs and other documents into retrieval training data."""
