"""The staff side of treebook: building the notebooks, grading them and reporting the grades."""
