"""The application: study files, data sets, experiments, the book and the command line."""

import warnings

# Importing transformers in a notebook would ask for widgets that no chapter uses.
warnings.filterwarnings("ignore", message="IProgress not found")
