"""The classes that a user meets. They sit above the packages that they compute and draw with."""
