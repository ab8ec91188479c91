"""Calibrate a study, keep its scale, and put new people and passages on it.

`ctestlab.Calibration` is the way in, and the model is `lltm.fit_gaps`. A study goes one way:
`analysis` calls `fitting`, which calls `anchoring` and `estimation`; then `scoring` and the
`checks` fill the `results`. `storage` and `folder` save it, and `ctestlab.report` words it.
"""
