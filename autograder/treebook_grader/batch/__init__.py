"""Grading many submissions: on every core or on a cluster, resumably, and only what has changed."""
