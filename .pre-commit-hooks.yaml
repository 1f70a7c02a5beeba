- id: redraft-review
  name: redraft review
  description: Runs the staged change side by side with HEAD, and fails if it is worse.
  entry: redraft review --staged --fail-on worse
  language: python
  types: [python]
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
