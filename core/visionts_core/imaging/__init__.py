"""From points to pixels, and back."""
