"""The back end of the settings page."""
