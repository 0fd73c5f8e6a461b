"""Finding where an answer goes wrong, and saying so. Nothing here knows a lesson."""
