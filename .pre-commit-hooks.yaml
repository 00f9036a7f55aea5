# Files are chosen by pattern, because pre-commit has no type for .kps and its own for .cu.
- id: codemod
  name: codemod
  description: Rewrite assertions that fail silently into ones that explain themselves.
  entry: codemod run
  language: python
  files: &sources (?i)\.(py|cc|cpp|cxx|h|hh|hpp|inl|cu|cuh|kps|mm)$
  require_serial: true
- id: codemod-check
  name: codemod check
  description: Report assertions that fail silently, and change nothing.
  entry: codemod check
  language: python
  files: *sources
  require_serial: true
