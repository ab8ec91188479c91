"""The experiments of the two chapters on gap difficulty."""
