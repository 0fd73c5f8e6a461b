"""The course's data sets. SOURCES.md, beside this file, has their credits and licences."""

from pathlib import Path

FOLDER = Path(__file__).parent
