"""Child programs and worker processes."""
