- id: shrink-policy-check
  name: shrink policy check
  description: Report every problem in shrink policy files.
  entry: shrink policy check
  language: python
  files: (^|/)(\.shrink\.toml|shrink/(policy|policy\.d/[^/.][^/]*)\.toml)$
- id: shrink-policy-test
  name: shrink policy test
  description: Run the [[tests]] in shrink policy files.
  entry: shrink policy test
  language: python
  files: (^|/)(\.shrink\.toml|shrink/(policy|policy\.d/[^/.][^/]*)\.toml)$
