- id: lateconf
  name: lateconf validate
  description: Check every Ansible config and ANSIBLE_* variable in the files that git tracks.
  entry: lateconf validate .
  language: python
  pass_filenames: false
  always_run: true
- id: lateconf-system
  name: lateconf validate
  description: The same, with the lateconf that is on PATH.
  entry: lateconf validate .
  language: system
  pass_filenames: false
  always_run: true
