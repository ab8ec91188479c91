# `ctestlab book` executes the notebooks with papermill and hands the results to Jupyter Book.
title: ctestlab
author: the ctestlab authors
copyright: "2026"
only_build_toc_files: true
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off"
  stderr_output: remove-warn

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # Jupyter Book's own list, less those that load scripts from the network.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      - ctestlab.book.site
    language: en
    project: ctestlab
    html_math_renderer: mathml
    html_show_search_summary: false  # it fetches pages, which a browser refuses to do from disk
    html_copy_source: false
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [ctestlab.css]
    html_js_files: [c-test.js]
    html_context: {default_mode: auto}
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []  # the side bar has the search button
      search_bar_text: Search this book
      use_download_button: false
      use_fullscreen_button: false
    autodoc_default_options: {members: true, member-order: bysource}
    autodoc_typehints: none
    default_role: literal
    napoleon_use_ivar: true
    toc_object_entries: false
    bibtex_default_style: plain
    bibtex_reference_style: author_year_round
    myst_heading_anchors: 3
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
