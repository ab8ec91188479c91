format: jb-book
root: book/index
parts:
  # - caption: Learners and levels
  #   chapters:
  #     - file: notebooks/answers
  #     - file: notebooks/levels
  #     - file: notebooks/one_scale
  # - caption: Passage difficulty
  #   chapters:
  #     - file: notebooks/paper_table
  #     - file: notebooks/jump_start
  #     - file: notebooks/ablations
  #     - file: notebooks/recipe
  # - caption: Gap difficulty
  #   chapters:
  #     - file: notebooks/gap_prediction
  #     - file: notebooks/gap_lltm
  #     - file: notebooks/writing_to_order
  # - caption: Linguistic validation
  #   chapters:
  #     - file: notebooks/dimensions
  #     - file: notebooks/what_makes_hard
  # - caption: A study, calibrated
  #   chapters:
  - caption: Findings and limits
    chapters:
      # - file: docs/results
      - file: book/bibliography
      - file: book/credits
      - file: book/build
  - caption: Manual
    chapters:
      - file: docs/book
