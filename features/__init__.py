"""Text in, numbers out: passages and gaps, embeddings, grammatical rates and gap features.

Import from the modules themselves, so that reading a passage loads neither torch nor spaCy.
"""
