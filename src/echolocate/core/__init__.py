"""The values that every layer shares: failures, errors, documents and results."""
