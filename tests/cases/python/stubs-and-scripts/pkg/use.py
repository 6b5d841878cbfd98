import json

import pkg
from missing_package import cut as trim

json.dumps(1)
pkg.tools.cut(1)
trim()
