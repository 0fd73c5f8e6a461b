"""Tools for someone who studies alone, with the whole project installed. A handout has none of them."""

from treebook_grader.study.problems import practice
from treebook_grader.study.revealing import solution
from treebook_grader.study.standing import progress
from treebook_grader.study.testing import full_check

__all__ = ["full_check", "practice", "progress", "solution"]
