- id: redraft-review
  name: redraft review
  description: Runs the staged change side by side with HEAD, and fails if it is worse.
  entry: redraft review --staged --fail-on worse
  language: python
  # pre-commit lists no deleted file, so a filter on files would skip a commit that only deletes a module.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
