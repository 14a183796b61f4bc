from bvdesk.teaching.glossary import load_glossary, search_glossary
from bvdesk.utils.latex import remove_formulas, validate_formulas


def test_the_glossary_is_searched_by_name_first_and_by_ascii_spelling():
    assert search_glossary("") == list(load_glossary())
    assert search_glossary("LASSO")[0] == "Lasso"
    assert "Elastic net" in search_glossary("lasso")
    assert search_glossary("lambda")[0] == "Strength λ"
    assert search_glossary("cross validation")[0] == "Cross-validation"
    assert search_glossary("irreducible") == ["Irreducible error", "Generalization error", "Noise"]
    assert search_glossary("no such thing anywhere") == []


def test_every_formula_in_the_glossary_is_valid():
    definitions = [definition for definition in load_glossary().values() if "$" in definition]
    assert definitions
    for definition in definitions:
        validate_formulas(definition)
        assert "$" not in remove_formulas(definition)
