"""Read answers from long and wide tables and from Moodle, Qualtrics and LimeSurvey exports.

Each layout ends in the same *entries*: a row for each gap given, indexed by the file's row, with
``person_id``, ``passage_id``, ``gap``, ``answer`` (the cell) and ``column`` (where the cell is).
"""
