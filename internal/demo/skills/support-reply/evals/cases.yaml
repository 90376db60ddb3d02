# Scripted cases for the demo.
cases:
  - name: double-charge
    task: "Reply to ticket 4101: I was charged twice for March."
    assertions:
      - {kind: contains, value: sorry, description: Apologises}
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4101', description: Gives the ticket's number}
  - name: late-parcel
    task: "Reply to ticket 4102: My parcel is a week late."
    assertions:
      - {kind: contains, value: sorry, description: Apologises}
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4102', description: Gives the ticket's number}
  - name: lost-draft
    task: "Reply to ticket 4103: Your editor crashed and I lost my draft."
    assertions:
      - {kind: contains, value: sorry, description: Apologises}
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4103', description: Gives the ticket's number}
  - name: wrong-size
    task: "Reply to ticket 4104: You sent the wrong size."
    assertions:
      - {kind: contains, value: sorry, description: Apologises}
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4104', description: Gives the ticket's number}
  - name: change-address
    task: "Reply to ticket 4105: How do I change my address?"
    assertions:
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4105', description: Gives the ticket's number}
  - name: vat-invoice
    task: "Reply to ticket 4106: Can I get an invoice with my VAT number?"
    assertions:
      - {kind: regex, value: '(today|by Friday)', description: Says when something will happen}
      - {kind: contains, value: '4106', description: Gives the ticket's number}
