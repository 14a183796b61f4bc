# The types of the lazy names. In `__init__.py`, these imports would make every reader of `__version__`
# depend on the highest layers.
from bvdesk.experiment.class_generator import ClassGenerator as ClassGenerator
from bvdesk.experiment.class_generator import ProbabilityGenerator as ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment as Experiment
from bvdesk.experiment.experiment import Model as Model
from bvdesk.experiment.experiment import Sweep as Sweep
from bvdesk.experiment.experiment import Validation as Validation
from bvdesk.experiment.experiment_file import load as load
from bvdesk.experiment.generator import Generator as Generator
from bvdesk.experiment.reading import Reading as Reading
from bvdesk.experiment.regularization import Regularization as Regularization
from bvdesk.experiment.table_data import TableData as TableData
from bvdesk.notebook.decomposition import decompose as decompose
from bvdesk.notebook.experiments import compare as compare
from bvdesk.notebook.experiments import run as run
from bvdesk.tables.reader import read_table as read_table
from bvdesk.teaching.merge import merge_returned as merge_returned
from bvdesk.utils.errors import InputError as InputError

__version__: str
