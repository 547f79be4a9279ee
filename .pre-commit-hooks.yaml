- id: rl-migrate
  name: rl-migrate
  description: Rewrite old reinforcement-learning code for today's libraries
  entry: rl-migrate
  language: python
  files: \.(py|pyi|pyw|ipynb|ya?ml)$
  # One run reads the whole project and starts its own workers; parallel runs would rewrite what the others read.
  require_serial: true
