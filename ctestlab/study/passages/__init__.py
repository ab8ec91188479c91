"""Read passages from tables, plain text, Moodle XML, H5P and DKPro files."""
