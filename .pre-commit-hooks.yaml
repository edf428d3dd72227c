- id: argscope
  name: argscope check
  description: Checks every GPU kernel launch against its kernel
  language: python
  # A launch and its kernel are seldom in one file, so a change to either checks the whole tree.
  entry: argscope check .
  pass_filenames: false
  files: '(?i)(\.(h|hpp|hh|hxx|h\+\+|inl|inc|ipp|tpp|tcc|cuh|c|cpp|cc|cxx|c\+\+|cppm|ccm|cxxm|ixx|mm|cu|hip|cl|ocl|opencl|clh|py|pyw|ipynb|rs|ptx|ll|layout|cubin|fatbin|hsaco|co|hipfb)(\.in)?|(^|/)(argscope\.toml|[^./]+))$'
