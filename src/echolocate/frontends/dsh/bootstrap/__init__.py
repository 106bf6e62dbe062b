"""Installing the plugin's Python packages."""
