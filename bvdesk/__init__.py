"""See how a model's error splits into bias, variance and noise."""

import lazy_loader

__version__ = "0.1.0"

# Imported on first use, so that the command line can limit numpy's threads before numpy loads.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "experiment.class_generator": ["ClassGenerator", "ProbabilityGenerator"],
        "experiment.experiment": ["Experiment", "Model", "Sweep", "Validation"],
        "experiment.experiment_file": ["load"],
        "experiment.generator": ["Generator"],
        "experiment.reading": ["Reading"],
        "experiment.regularization": ["Regularization"],
        "experiment.table_data": ["TableData"],
        "notebook.decomposition": ["decompose"],
        "notebook.experiments": ["compare", "run"],
        "tables.reader": ["read_table"],
        "teaching.merge": ["merge_returned"],
        "utils.errors": ["InputError"],
    },
)
