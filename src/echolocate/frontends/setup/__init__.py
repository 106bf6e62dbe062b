"""Registering echolocate with the agents that use it, and taking it away again."""
