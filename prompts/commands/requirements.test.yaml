cases:
  - name: lets the later statement win
    args: { scope: Bulk invite, stakeholder: Team admins }
    stdin: |
      Admins want to invite many people at once from a CSV file, at most 200 rows.
      A bad address must not stop the other rows.
      Later: make that limit 500.
    expect:
      contains: [R1, "500", "### END"]
      judge: The limit that it requires is 500 rows, and not 200.
