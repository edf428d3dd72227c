- id: argscope
  name: argscope check
  description: Checks every GPU kernel launch against its kernel
  language: python
  # A launch and its kernel are seldom in one file, so a change to either checks the whole tree.
  entry: argscope check .
  pass_filenames: false
  files: '(\.(c|cc|cpp|cxx|h|hh|hpp|hxx|cu|cuh|hip|cl|clh|py|ipynb|rs|ptx|layout)|(^|/)argscope\.toml)$'
