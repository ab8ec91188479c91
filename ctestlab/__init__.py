"""Estimate how hard a C-test is: from its text, then from people's answers.

>>> study = ctestlab.read_study("pilot")
>>> calibration = ctestlab.calibrate(study)
>>> calibration.predict_gaps("new_passages.csv")
"""

import lazy_loader

__version__ = "0.2.0"

# The names are those of __init__.pyi. Each is imported on first use, so that this import is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
