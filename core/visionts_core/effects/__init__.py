"""What can be worked out from a history, taken out of it, and added back to its forecast."""
