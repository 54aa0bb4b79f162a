((expression_statement (call_expression function: (_) @_callee arguments: (arguments . (_) @title))) @test
  (#match? @_callee "^(it|test|describe|suite)($|[.](each|for|concurrent)([^A-Za-z]|$))")
  (#not-match? @test "[.]only|only *:|(vi|jest)[.](mock|doMock)"))
(import_statement) @import
(import_specifier) @binding
(import_clause [(identifier) (namespace_import)] @binding)
(import_statement . (string) @binding)
((call_expression function: (_) @_callee arguments: (arguments (array (_) @row))) (#match? @_callee "[.](each|for)$"))
