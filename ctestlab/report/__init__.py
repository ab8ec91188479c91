"""From results to sentences, figures, tables and pages.

`verdict` says what to do and `readings` what each exhibit shows. `page` renders a calibration's
report from them and from `figures` and `tables`, and `output` writes it with its spreadsheets.
`rendering` fills the templates, also those of the printed tests and keys.
"""
