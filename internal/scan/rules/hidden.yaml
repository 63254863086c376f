category: hidden-characters
rules:
  - id: invisible-text
    severity: critical
    why: holds a run of characters that a model reads and a person cannot see
  - id: direction-override
    severity: critical
    why: shows text in another order than it is read
  - id: invisible-character
    severity: high
    why: has an invisible character inside a word or in code
  - id: terminal-escape
    severity: high
    why: holds a terminal control code, which can hide text
