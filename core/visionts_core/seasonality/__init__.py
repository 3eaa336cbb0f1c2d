"""Finding the period."""
