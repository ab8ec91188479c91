format: jb-book
root: book/index
parts:
  - caption: The model in seven steps
    chapters:
      - file: notebooks/c_test
      - file: notebooks/lltm
      - file: notebooks/bert_lltm
      - file: notebooks/text_prior
  - caption: "The 2021 paper: passages"
    chapters:
      - file: notebooks/levels
      - file: notebooks/paper_table
        sections:
          - file: notebooks/jump_start
          - file: notebooks/ablations
      - file: notebooks/dimensions
        sections:
          - file: notebooks/what_makes_hard
  - caption: "The 2014 paper: gaps"
    chapters:
      - file: notebooks/answers
      - file: notebooks/gap_prediction
  - caption: Beyond the papers
    chapters:
      - file: notebooks/gap_lltm
        sections:
          - file: notebooks/text_worth
          - file: notebooks/writing_to_order
      - file: notebooks/gap_transfer
        sections:
          - file: notebooks/languages
      - file: notebooks/vocabulary
      - file: notebooks/adaptive
  - caption: Your own data
    chapters:
      - file: notebooks/your_study
      - file: notebooks/hypothesis
      - file: notebooks/gaps_or_passages
  - caption: Manual
    chapters:
      - file: docs/how-to
        title: "Tutorial: your own C-test"
      - file: book/how-tos
        sections:
          - file: docs/writing-tests
          - file: docs/placement-how-to
          - file: docs/totals
          - file: docs/explanatory-models
          - file: book/change-a-chapter
          - file: docs/book
      - file: book/reference
        sections:
          - file: docs/python
          - file: docs/commands
          - file: docs/study-format
          - file: docs/calibration
          - file: docs/placement
          - file: docs/languages
          - file: docs/rates
          - file: docs/gap-features
          - file: book/glossary
      - file: book/explanation
        sections:
          - file: docs/model
          - file: docs/calibration-model
          - file: docs/model-card-passages
          - file: docs/model-card-gaps
          - file: docs/model-card-dimensions
          - file: docs/code-map
  - caption: Evidence
    chapters:
      - file: docs/results
        sections:
          - file: book/claims
          - file: book/limits
          - file: docs/checks-against-r
          - file: docs/benchmarks
      - file: book/credits
        sections:
          - file: book/bibliography
          - file: book/build
