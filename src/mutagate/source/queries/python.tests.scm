((_ (function_definition name: (_) @name) @test) @_parent (#match? @name "^test") (#not-match? @_parent "^@"))
((decorated_definition definition: (function_definition name: (_) @name)) @test
  (#match? @name "^test") (#not-match? @test "fixture"))
(module [(import_statement) (import_from_statement) (future_import_statement)] @import)
(import_statement name: (_) @binding)
(import_from_statement name: (_) @binding)
(wildcard_import) @binding
((call function: (_) @_callee arguments: (argument_list [(list (_) @row) (tuple (_) @row)])) (#match? @_callee "parametrize$"))
(module (expression_statement (assignment right: (list [(tuple) (call)] @row))))
