"""Takes import statements as arguments, and prints those that fail as a JSON list on its last line."""

import json
import sys

failing = []
for statement in sys.argv[1:]:
    try:
        exec(statement, {})
    except ImportError:
        failing.append(statement)
print(json.dumps(failing))
