- id: curator-locks
  name: locked skills
  description: Refuse an agent's commit that changes a locked skill, or drops a lock or a pin.
  entry: curator verify --staged
  language: golang
  pass_filenames: false
  always_run: true
