"""The name that we give to vendors."""

from echolocate.core.version import __version__

USER_AGENT = f"echolocate/{__version__}"
