((header module: (_) @name) @namespace (#set! extent "file"))
[(header) (imports)] @ignore

(import "qualified" module: (_) @module alias: (_)? @alias) @import
((import module: (_) @module alias: (_)? @alias !names) @import (#set! open "always"))
((import module: (_) @module "hiding") @import (#set! open))
((import module: (_) @module alias: (_)? @alias names: (_)) @import (#set! open))
((import module: (_) @module names: (import_list (import_name . [(variable) (name)] @member))) @import
  (#not-match? @import "\\b(qualified|hiding)\\b"))

(data_type name: (_) @name) @definition.type
(newtype name: (_) @name) @definition.type
(type_synomym name: (_) @name) @definition.type
; A class's methods belong to the module, so the class is its name alone.
(class name: (_) @definition.interface)
((class_declarations (signature name: (variable) @name) @definition.function) (#set! abstract))
; An instance's methods are reached through the class, so their names hide nothing.
(instance_declarations [(function) (bind)] @scope)
(instance_declarations [(function name: (variable) @ignore) (bind name: (variable) @ignore)])
(declarations (signature name: (_) @_declared) @signature
  . [(function name: (variable) @name) (bind name: (variable) @name)] @definition.function (#eq? @_declared @name))
(declarations [(function name: (variable) @name) (bind name: (variable) @name)] @definition.function)
(local_binds (function name: (variable) @name) @definition.function)

[(lambda) (alternative) (do) (let_in) (list_comprehension)] @scope
(bind name: (variable) @local)
(pattern/variable) @local
(signature name: (variable) @ignore)

(apply function: [(variable) (qualified id: (variable))] @call)
((infix left_operand: [(variable) (qualified id: (variable))] @call operator: (operator) @_apply) (#eq? @_apply "$"))
(infix_id [(variable) (qualified id: (variable))] @call)

(qualified id: (variable)) @reference
(expression/variable) @reference
[(qualified id: (name)) (name)] @type_ref
