"""Check reports against share/report.schema.json, and that it describes every member that they have."""
import json
import sys
from pathlib import Path

import jsonschema

schema = json.loads((Path(__file__).resolve().parents[2] / "share" / "report.schema.json").read_text())
for part in (schema, *schema["$defs"].values()):
    part["additionalProperties"] = False
for path in sys.argv[1:]:
    jsonschema.validate(json.loads(Path(path).read_text(encoding="utf-8")), schema)
