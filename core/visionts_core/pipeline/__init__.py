"""The presets, and the only code that calls the steps in order."""
