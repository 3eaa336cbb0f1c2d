site_name: VisionTS for sktime and darts
site_dir: build/site
strict: true
theme: readthedocs

nav:
  - index.md
  - tutorial.md
  - sktime.md
  - darts.md
  - parameters.md
  - covariates.md
  - calendar.md
  - intervals.md
  - finetuning.md
  - checkpoints.md
  - accuracy.md
  - performance.md
  - model-card.md
  - internals.md
  - api.md

validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [core, .]
          options:
            docstring_style: numpy
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_source: false
