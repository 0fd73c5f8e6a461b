"""From the files that an instructor has to one submission per student and lesson."""
