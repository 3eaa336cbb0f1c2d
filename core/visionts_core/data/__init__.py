"""Users' objects in, checked arrays and time axes out."""
