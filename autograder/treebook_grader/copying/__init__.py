"""Signs that two students handed in the same work. They are evidence for staff, and change no score."""
