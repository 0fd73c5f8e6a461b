from .answers import *  # noqa: F403
