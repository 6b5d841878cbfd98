((VarDecl variable_type_function: (_) @alias
  (ErrorUnionExpr (SuffixExpr (BUILTINIDENTIFIER) @_builtin . (FnCallArguments (_) @file) .)))
  @import (#eq? @_builtin "@import") (#set! exported))
((VarDecl variable_type_function: (_) @alias
  (ErrorUnionExpr (SuffixExpr (BUILTINIDENTIFIER) @_builtin . (FnCallArguments (_) @file)
    . (FieldOrFnCall field_access: (_) @member) .)))
  @import (#eq? @_builtin "@import") (#set! exported))

((VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr (ContainerDecl (ContainerDeclType) @_form))))
  @definition.enum (#match? @_form "^enum"))
(VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr (ContainerDecl)))) @definition.class
(Decl (FnProto function: (_) @name (_) @type .) (Block)? @body) @definition.function
(VarDecl variable_type_function: (_) @name ":" . (_) @type) @definition.variable
(VarDecl variable_type_function: (_) @name "=" @value) @definition.variable
(ContainerField field_member: (_) @name (ErrorUnionExpr) @type) @definition.field

[(Block) (TestDecl)] @scope
((AssignExpr (ErrorUnionExpr (SuffixExpr (ContainerDecl) @scope))) (#set! object))
(ParamDecl parameter: (_) @name (ParamType) @type) @local

(SuffixExpr variable_type_function: (_) @call . (FnCallArguments))
(FieldOrFnCall function_call: (_) @call) @selector

(FnCallArguments (ErrorUnionExpr (SuffixExpr . variable_type_function: (_) @reference .)))
((ParamType (ErrorUnionExpr) @type_ref) (#set! tentative))
