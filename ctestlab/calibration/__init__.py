"""Calibrate a study, keep its scale, and put new people and passages on it.

`ctestlab.Calibration` is the way in. The model is `lltm.fit_gaps`.
"""
