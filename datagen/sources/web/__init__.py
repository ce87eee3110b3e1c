"""PDFs from the web: addresses, polite fetching, links and search engines."""
