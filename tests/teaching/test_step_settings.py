from bvdesk.experiment.experiment import Experiment, Sweep
from bvdesk.experiment.generator import Generator
from bvdesk.teaching.step_settings import apply_step_settings


def test_another_family_starts_from_its_own_defaults():
    base = Experiment(repeats=2000, data=Generator(inputs="grid", size=20, noise=0.5))
    before = base.changed(degree=9, penalty="ridge", sweep=Sweep("strength"))
    assert apply_step_settings(before, {"family": "tree", "depth": 2}) == base.changed(family="tree", depth=2)
