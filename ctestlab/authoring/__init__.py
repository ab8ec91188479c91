"""Write C-tests to order: texts in, tests and booklets of the wanted difficulty out."""
