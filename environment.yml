# The whole project through conda. In a clone: conda env create -f environment.yml
name: treebook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - click>=8.1
  - ipython>=8.20
  - ipywidgets>=7.7
  - jinja2>=3.1
  - jupyterlab>=4.2
  - jupytext>=1.16
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.0
  - openpyxl>=3.1
  - packaging>=24
  - pandas>=2.2
  - psutil>=6
  - pydantic>=2.8
  - pyyaml>=6
  - scikit-learn>=1.5
  - scipy>=1.13
  - tqdm>=4.66
  - pip
  - pip:
      # The routes through these two are tested against exactly these versions.
      - nbgrader==0.9.6
      - otter-grader==7.0.0
      # Also brings the small libraries that are not listed above.
      - -e .
