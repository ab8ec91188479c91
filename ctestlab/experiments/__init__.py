"""What the chapters compute and draw: one module or package for each subject."""
