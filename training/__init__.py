"""Training and scoring of the main-content model. Nothing here ships in the package."""
