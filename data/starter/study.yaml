name: study
task: le    # le: recover distributions | mll: classify | ldl: enhance, learn, predict
seed: 0
datasets:
  # The label columns hold the true distributions. Methods see only 0/1 labels made from them.
  - {name: mine, path: my_data.csv, labels: [joy, fear, anger, calm], id: id}
  # `leaml datasets` lists the published sets. These two are generated.
  - synthetic-linear
  - synthetic-clusters
methods:
  - {name: Mine, class: "my_method:MyEnhancer", params: {k: 10}}
  - Uniform
  - Softmax
  - LP
  - GLLE
  - BayesLE
