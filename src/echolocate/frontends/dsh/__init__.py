"""The Python end of the dsh plugin. Until its packages are installed, it uses the standard library alone."""
