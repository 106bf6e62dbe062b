"""What the sections share: inputs, the stand-in for the web, and the way that two sides are compared."""
