"""Pictures with sliders. Where widgets do not run, each shows its first picture, still."""
