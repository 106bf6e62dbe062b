__version__ = "0.3.0"
USER_AGENT = f"echolocate/{__version__}"
