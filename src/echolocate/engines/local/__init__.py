"""The readers that run on this machine."""
