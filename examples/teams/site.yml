- hosts: all
  connection: local
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ lookup('env', 'TEAM') }} works as {{ lookup('config', 'DEFAULT_REMOTE_USER') }} with {{ ansible_forks }} forks"
