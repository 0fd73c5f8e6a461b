"""Tools for someone who studies alone, with the whole project installed. A handout has none of them."""

from treebook_grader.study.full_checks import begin, full_check, solution
from treebook_grader.study.overview import progress
from treebook_grader.study.problems import practice

__all__ = ["begin", "full_check", "practice", "progress", "solution"]
