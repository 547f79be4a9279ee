"""Todo comments, which keep a finding open once the import or pin that it rested on has moved."""
