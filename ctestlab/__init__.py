"""The application: study files, data sets, experiments, the book and the command line."""
