((function_declaration name: (_) @name) @test (#match? @name "^(Test|Example|Fuzz|Benchmark)") (#not-eq? @name "TestMain"))
[(package_clause) (import_declaration)] @import
(import_spec) @binding
