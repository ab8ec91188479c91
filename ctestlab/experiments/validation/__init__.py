"""Linguistic validation: are the counts right, and what do the difficulty estimates mean?"""
