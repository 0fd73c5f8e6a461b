"""Making notebooks, the handout and the sample class from the lessons' sources."""
