((function_declaration name: (_) @name) @test (#match? @name "^(Test|Example|Fuzz|Benchmark)") (#not-eq? @name "TestMain"))
[(package_clause) (import_declaration)] @import
(import_spec) @binding
(composite_literal type: [(slice_type) (implicit_length_array_type)] body: (literal_value (literal_element (literal_value)) @row))
(composite_literal type: (map_type) body: (literal_value (keyed_element value: (literal_element (literal_value))) @row))
