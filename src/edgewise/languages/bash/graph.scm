((command name: (command_name) @_source . argument: (_) @file) @import (#any-of? @_source "source" "."))

(function_definition name: (_) @name body: (_) @body) @definition.function

((command name: (command_name (word) @name)) @call (#match? @name "^[A-Za-z_][^/=]*$") (#not-eq? @name "source"))

((command name: (command_name) @_runner argument: (word) @reference) (#any-of? @_runner "trap" "complete" "export"))
