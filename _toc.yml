format: jb-book
root: book/index
parts:
  - caption: The model in seven steps
    chapters:
      - file: notebooks/c_test
      - file: notebooks/lltm
      - file: notebooks/bert_lltm
      - file: notebooks/text_prior
  - caption: Learners and levels
    chapters:
      - file: notebooks/answers
      - file: notebooks/levels
      - file: notebooks/one_scale
  - caption: Passage difficulty
    chapters:
      - file: notebooks/paper_table
      - file: notebooks/jump_start
      - file: notebooks/vocabulary
      - file: notebooks/adaptive
      - file: notebooks/ablations
      - file: notebooks/encoders
      - file: notebooks/recipe
      - file: notebooks/languages
  - caption: Gap difficulty
    chapters:
      - file: notebooks/gap_prediction
      - file: notebooks/gap_lltm
      - file: notebooks/hypothesis
      - file: notebooks/gap_transfer
      - file: notebooks/text_worth
      - file: notebooks/writing_to_order
  - caption: Linguistic validation
    chapters:
      - file: notebooks/dimensions
      - file: notebooks/what_makes_hard
  - caption: A study, calibrated
    chapters:
      - file: notebooks/study_scale
      - file: notebooks/study_items
  - caption: Findings and limits
    chapters:
      - file: docs/results
      - file: book/claims
      - file: book/limits
      - file: book/change-a-chapter
      - file: book/glossary
      - file: book/bibliography
      - file: book/credits
      - file: book/build
  - caption: Manual
    chapters:
      - file: docs/how-to
      - file: docs/placement-how-to
      - file: docs/writing-tests
      - file: docs/commands
      - file: docs/study-format
      - file: docs/languages
      - file: docs/book
      - file: docs/model
      - file: docs/calibration
      - file: docs/calibration-model
      - file: docs/explanatory-models
      - file: docs/placement
      - file: docs/rates
      - file: docs/gap-features
      - file: docs/model-card-passages
      - file: docs/model-card-gaps
      - file: docs/model-card-dimensions
      - file: docs/checks-against-r
      - file: docs/benchmarks
      - file: docs/python
      - file: docs/code-map
