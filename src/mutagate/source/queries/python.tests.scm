((_ (function_definition name: (_) @name) @test) @_parent (#match? @name "^test") (#not-match? @_parent "^@"))
((decorated_definition definition: (function_definition name: (_) @name)) @test
  (#match? @name "^test") (#not-match? @test "fixture"))
(module [(import_statement) (import_from_statement) (future_import_statement)] @import)
(import_statement name: (_) @binding)
(import_from_statement name: (_) @binding)
(wildcard_import) @binding
