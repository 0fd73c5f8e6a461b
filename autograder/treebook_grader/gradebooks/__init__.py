"""From grades back to the instructor's gradebook, and to the students."""
