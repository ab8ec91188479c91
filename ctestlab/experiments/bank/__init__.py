"""The 2021 paper's experiments on a large bank of passages."""
