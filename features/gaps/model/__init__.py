"""The measures that the shipped gap model rests on, in English, German and French."""
