((attribute_item) @test @_mark . (function_item) @test (#match? @_mark "test[]]$"))
((attribute_item) @_mark . (_) @harness (#match? @_mark "test"))
((line_comment) @harness (#match? @harness "^//[/!]"))
(use_declaration) @import @binding
