cases:
  - name: french
    task: Welcome a French guest.
    assertions: [{kind: contains, value: bonjour}]
  - name: spanish
    task: Welcome a Spanish guest.
    assertions: [{kind: contains, value: hola}]
