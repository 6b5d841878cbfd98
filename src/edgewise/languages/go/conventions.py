"""The methods that a library calls on a value that it is given, such as `String` for `fmt.Println`."""

import re
from functools import lru_cache

_METHODS_BY_CALLEE = {
    r"(fmt|log|log/slog|testing)\.": "Format Error String LogValue",
    r"fmt\.Fprint|io\.(Copy|Write|MultiWriter|TeeReader)|.*\.New(Writer|Encoder)\w*$": "Write WriteString",
    r"io\.(Copy|Read|\w+Reader$)|.*\.New(Reader|Decoder|Scanner)\w*$": "Read",
    r"encoding/json\.(Marshal|Encoder\.Encode)": "MarshalJSON MarshalText",
    r"encoding/json\.(Unmarshal|Decoder\.Decode)": "UnmarshalJSON UnmarshalText",
    r"encoding/xml\.(Marshal|Encoder\.Encode)": "MarshalXML MarshalText",
    r"encoding/xml\.(Unmarshal|Decoder\.Decode)": "UnmarshalXML UnmarshalText",
    r"sort\.(Sort|Stable|Reverse|IsSorted)$": "Len Less Swap",
    r"container/heap\.": "Len Less Swap Push Pop",
    r"errors\.(Is|As|Unwrap)": "Is As Unwrap",
    r".*flag\.(FlagSet\.)?VarP?$": "Set String",
    r"database/sql\.Rows?\.Scan$": "Scan",
    r"database/sql\.\w+\.(Exec|Query)": "Value",
    r"net/http\.Client$": "RoundTrip",
    # Any other module may be a router.
    r"net/http|[\w.-]+\.\w+/|$": "ServeHTTP",
}


@lru_cache(maxsize=4096)
def methods_called_by(callee: str) -> tuple[str, ...]:
    """`callee` is the dotted name of a library's function or struct, or empty if that is unknown."""
    fitting = (names for pattern, names in _METHODS_BY_CALLEE.items() if re.match(pattern, callee))
    return tuple(name for names in fitting for name in names.split())
