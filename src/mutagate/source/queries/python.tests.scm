((function_definition name: (_) @name) @test (#match? @name "^test"))
((decorated_definition definition: (function_definition name: (_) @name)) @test
  (#match? @name "^test") (#not-match? @test "fixture"))
((class_definition name: (_) @name) @test (#match? @name "^Test|Tests?$"))
(module . (expression_statement (string)) @import)
[(import_statement) (import_from_statement) (future_import_statement)] @import
(import_statement name: (_) @binding)
(import_from_statement name: (_) @binding)
(wildcard_import) @binding
