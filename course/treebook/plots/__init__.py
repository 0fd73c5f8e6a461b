"""Pictures for the lessons. They draw what they are given and work out no answers."""
