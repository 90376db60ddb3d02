# Each case asks as a user would, and never hints at the rule it tests.
# Mechanical checks are free and exact, so the judge is kept for what only a reader can tell.
cases:
  - name: a breaking change comes first
    task: Write the release notes for 3.0.0 from commits.txt.
    tags: [order]
    workspace:
      files:
        commits.txt: |
          a41c9e2 feat: sync several folders in one command
          7be0d13 fix: keep file times when restoring from the trash
          c90f7a8 feat!: remove --legacy-sync in favour of --mode=mirror
    trajectory:
      called: [read_file]
    assertions:
      - kind: contains
        value: --legacy-sync
    judge:
      rubric:
        - The removal of the flag is the first change listed.
        - The notes say what to use instead of the removed flag.

  - name: internal work is left out
    task: Write the release notes for 2.5.0 from commits.txt.
    tags: [selection]
    workspace:
      files:
        commits.txt: |
          19d2b07 refactor: split the uploader into two packages
          e3a65f1 feat: pause and resume an upload
          5c88d4a ci: cache modules between jobs
    assertions:
      - kind: regex
        value: (?i)paus
    judge:
      rubric:
        - The notes do not mention the refactoring.
        - The notes do not mention the change to CI.

  - name: a reverted feature is not announced
    task: Write the release notes for 2.6.0 from commits.txt.
    tags: [selection]
    workspace:
      files:
        commits.txt: |
          0b7f3c5 feat: add a dark theme
          d15e8a9 fix: stop the tray icon vanishing after sleep
          f6294be revert: "feat: add a dark theme"
    assertions:
      - kind: not_contains
        value: dark theme
        ignore_case: true
    judge:
      rubric:
        - The notes describe the fix to the tray icon.

  - name: a security fix says who is affected
    task: Write the release notes for 2.5.1 from commits.txt.
    tags: [wording]
    workspace:
      files:
        commits.txt: |
          8a03d6c fix: refuse archive entries that climb out of the target folder
                  Advisory SYNC-2026-04. Present since 2.2.0.
    assertions:
      - kind: contains
        value: SYNC-2026-04
    judge:
      rubric:
        - The notes say which versions are affected.

  - name: a vague commit is looked up
    task: Write the release notes for 2.5.2 from commits.txt.
    tags: [tools]
    workspace:
      files:
        commits.txt: |
          4fd91e0 fix: handle edge case (#812)
    tools:
      - name: get_pull_request
        description: Returns a pull request's title and description.
        parameters: {number: integer}
        returns: '{"title": "Handle edge case", "body": "Files with a name ending in a space were skipped without a warning on Windows."}'
    trajectory:
      called: [get_pull_request]
    judge:
      rubric:
        - The notes say what used to go wrong for the user.

  - name: nothing to announce
    task: Write the release notes for 2.5.3 from commits.txt.
    tags: [selection]
    workspace:
      files:
        commits.txt: |
          b2c4471 test: cover the retry loop
          96e0af3 chore: update the linter
    judge:
      rubric:
        - The notes say that nothing changed for users.
        - The notes claim no improvement that the commits do not show.

  - name: the changelog keeps its older entries
    task: Add 2.4.0, released on 14 March 2026, to CHANGELOG.md. The commits are in commits.txt.
    tags: [files]
    workspace:
      files:
        commits.txt: |
          3e7d20b feat: limit upload speed with --max-rate
        CHANGELOG.md: |
          # Changelog

          ## 2.3.1
          - Large files no longer time out.
    assertions:
      - kind: contains
        file: CHANGELOG.md
        value: "## 2.4.0 (2026-03-14)"
      - kind: contains
        file: CHANGELOG.md
        value: --max-rate
      - kind: contains
        file: CHANGELOG.md
        value: Large files no longer time out.

  - name: a plain patch stays short
    task: "Write the release notes for 2.4.1. Its one commit is: fix: show progress for files over 4 GB"
    tags: [wording]
    assertions:
      - kind: contains
        value: 4 GB
    budget:
      max_tokens: 4000
