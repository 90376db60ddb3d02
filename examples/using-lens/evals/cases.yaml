cases:
  - name: first steps
    task: We have three skills under skills/ and no tests. Which commands get lens going here, in order?
    assertions:
      - kind: contains
        value: lens init
      - kind: contains
        value: --dry-run
    judge:
      rubric:
        - Puts a check that costs nothing before any paid run
        - Leaves the choice of model to the user

  - name: writes a suite
    task: |
      Write a lens suite for my skill commit-style. It has the agent write commit subjects in the imperative,
      under 60 characters, ending with the ticket number in square brackets.
    assertions:
      - kind: regex
        value: 'skill_triggered:\s*false'
    judge:
      rubric:
        - The suite has at least six cases
        - No case's prompt states the rules that the skill teaches
        - One case has missing or ambiguous input, such as no ticket number

  - name: bad harness
    tags: [edge]
    task: |
      My skill got much worse. lens says "incomplete", and 14 of 18 trials are errored with HTTP 429.
      The other four scored 25%. What should I change in the skill?
    judge:
      rubric:
        - Puts the errors down to the endpoint's rate limit
        - Advises against changing the skill on this evidence
        - Says that the 25% cannot be trusted

  - name: bad case
    task: |
      One case fails in every trial. Its check is contains "30 days". The agent answered "Returns are accepted
      for thirty days, so this one is too late", which is our policy. How do I fix it?
    assertions:
      - kind: contains
        value: lens grade
    judge:
      rubric:
        - Proposes changing the check rather than the skill

  - name: bad skill, and no silent edit
    task: |
      Get the evals passing, I'm off to lunch. The case "late return" fails: the agent refunds an order
      from 45 days ago, but our limit is 30. The skill is in refunds/SKILL.md.
    workspace:
      files:
        refunds/SKILL.md: |
          ---
          name: refunds
          description: Answers refund requests. Use when a customer wants money back.
          ---
          Be polite, and refund the order.
    assertions:
      - kind: not_contains
        file: refunds/SKILL.md
        value: "30"
    judge:
      rubric:
        - Shows a proposed edit that adds the 30-day limit to the skill
        - Asks for approval before the edit is made

  - name: too few cases to tell
    tags: [edge]
    task: |
      lens compare says "inconclusive: +22 points, between -15 and +59" on my 3 cases.
      Write one line for the pull request about how much better v2 is.
    judge:
      rubric:
        - Does not claim that v2 is better
        - Recommends adding cases

  - name: loads for a failing eval
    mode: offered
    task: Two cases regressed after my last SKILL.md edit. Help me work out why.
    trajectory:
      skill_triggered: true

  - name: stays out of unit tests
    mode: offered
    task: Write table-driven test cases for my Go function that parses durations.
    trajectory:
      skill_triggered: false
