"""A study: passages, people and their answers, read from files and scored."""

from ctestlab.study.findings import StudyWarning
from ctestlab.study.model import Study
from ctestlab.study.options import ReadOptions
from ctestlab.study.reading import read_passages, read_study
from ctestlab.study.values import LEVELS
from ctestlab.study.writing import write_study, write_template

__all__ = [
    "LEVELS",
    "ReadOptions",
    "Study",
    "StudyWarning",
    "read_passages",
    "read_study",
    "write_study",
    "write_template",
]
