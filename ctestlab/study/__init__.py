"""A study: passages, people and their answers, read from files and scored."""

from ctestlab.study.model import LEVELS, Study
from ctestlab.study.reading import read_passages, read_study

__all__ = ["LEVELS", "Study", "read_passages", "read_study"]
