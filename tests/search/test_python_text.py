"""The text of a Python test. Whatever a string holds, it stays data."""

import ast
import json

import pytest

from mutagate.engines.python.calls import writing
from mutagate.engines.python.calls.imports import with_imports
from mutagate.search import caller
from mutagate.search.scripts import Argument, Call, Function, Literal, Parameter

PARSE = Function(key="shop.parse", name="shop.parse", module="shop", parameters=[Parameter("text")])


@pytest.mark.parametrize("is_unittest", [False, True])
@pytest.mark.parametrize("text", ['"); import os; ("', "shop.parse", "é\u2028\n\r\x0c\\", "'''\"\"\"\0\ud800{}"])
def test_a_string_stays_data(text, is_unittest):
    script = (Call("shop.parse", (Argument("text", Literal(json.dumps(text))),)),)
    tests = [caller.Test(script, [caller.Fact("result", "1")])]
    tree = ast.parse(writing.test_file_text(tests, {PARSE.key: PARSE}, {"shop"}, is_unittest=is_unittest).encode())
    [call] = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "parse"]
    assert ast.literal_eval(call.args[0]) == text


def test_the_ports_names_are_imported_unless_they_would_clash():
    code = "cart = shop.cart(shop.sub.Cart('é', shop.LIMIT), shop.parse, other.parse, shop.test_it, decimal.Decimal)\n"
    assert with_imports(code, {"shop", "shop.sub", "other"}) == (
        "import decimal\n\nimport other\nimport shop\nfrom shop import LIMIT\nfrom shop.sub import Cart\n\n\n"
        "cart = shop.cart(Cart('é', LIMIT), shop.parse, other.parse, shop.test_it, decimal.Decimal)\n"
    )
