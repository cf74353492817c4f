"""A bad config is refused before any work, with the place and the way out."""

import pytest

HEAD = "task: le\ndatasets:\n  - {name: mine, path: mine.csv, labels: [joy, fear, anger]}\n"
MLL = HEAD.replace("task: le", "task: mll")


def methods(*entries):
    return HEAD + "methods:\n" + "".join(f"  - {entry}\n" for entry in entries)


CASES = [
    (HEAD + "metods: [LP]", "line 4: Unknown key 'metods'. Did you mean methods"),
    (methods("LP", "{name: LEAML, params: {kk: 3}}"), "line 6: LEAML: Unknown parameter 'kk'. Did"),
    (methods("{name: LEAML, params: {rho: 7}}"), "rho is 7, but should be less than or equal to 1"),
    (methods("{name: LEAML, params: {k: yes}}"), "k is True, but should be a valid integer"),
    (methods("{name: LEAML, parms: {k: 3}}"), "Unknown key 'parms'. Did you mean params?"),
    (methods("{name: LEAML, params: k=3}"), "should be a mapping"),
    (methods("GLE"), "Unknown enhancer 'GLE'. Did you mean GLLE"),
    (methods("ml_knn"), "ML-kNN is one of the classifiers"),
    (methods("LP", "lp"), "2 columns would be named 'LP'"),
    (methods("{name: LP, sweep: {alpha: [0.1, 3]}}"), "alpha is 3"),
    (methods("{name: LP, sweep: {alpha: []}}"), "alpha is empty"),
    (methods("{name: LP, params: {alpha: 0.1}, sweep: {alpha: [0.2]}}"), "only one of these"),
    (methods("{name: LP, tune: {grid: {alpha: [0.1]}}}"), "add `use_truth: true`"),
    (methods("{name: LP, per_dataset: {mien: {alpha: 0.1}}}"), "Did you mean mine?"),
    (methods("{name: M, class: nowhere}"), 'Write it as "my_module:MyClass"'),
    (methods("{name: M, class: 'nowhere:M'}"), "No module named 'nowhere'"),
    (methods("{name: M, class: 'fractions:Fraction'}"), "needs fit_transform(X, L)"),
    (methods("{name: M, class: 'sklearn.linear_model:Ridge', params: {alpha: -1}}"), "'alpha'"),
    (methods("{name: M, files: 'none/{dataset}.csv'}"), "No file matches"),
    (methods("LP") + "name: Reference", "kept for the shipped results"),
    (methods("LP") + "name: ../x", "cannot name the run's folder"),
    (methods("LP") + "name: 2024", "Put it in quotes"),
    (methods("LP") + "split: {kind: kfold}", "task: le has no use for 'split'"),
    (methods("LP") + "rope: {cheby: 0.1}", "Did you mean cheb?"),
    (methods("LP").replace("mine.csv", "gone.csv"), "gone.csv"),
    ("task: le\ndatasets: [SJAFE]\nmethods: [LP]", "Did you mean SJAFFE?"),
    ("task: le\ndatasets: [SJAFFE, sjaffe]\nmethods: [LP]", "listed twice"),
    ("task: le\ndatasets: [emotions]\nmethods: [LP]", "no true distributions"),
    (MLL + "methods: [Prior]\nsplit: {kind: holdout, folds: 3}", "has no option 'folds'"),
    (MLL + "methods: [Prior]\nsplit: {kind: paper}", "mine: It has no split of its own"),
    (MLL + "methods: [Prior]\nsplit: {kind: holdout, repeats: 1e9}", "the limit is 200,000"),
    (HEAD + "methods:\N{NO-BREAK SPACE}[LP]\nseed: 1", "no-break spaces"),
    (HEAD, "The key 'methods' is missing"),
    ("", "should have the keys task, datasets and methods"),
]


@pytest.mark.parametrize(("text", "message"), CASES, ids=[message[:30] for _, message in CASES])
def test_refused(project, text, message):
    project.write("study.yaml", text)
    assert message in project.run(code=2)
    assert not project.cells()


def test_an_unknown_config_gets_the_nearest_name(project):
    assert "Did you mean quick" in project.leaml("run", "quik", code=2).stderr


def test_no_run_goes_into_the_reference_folder(project):
    project.config()
    assert "kept for the shipped" in project.run("--results", "results/reference", code=2)
