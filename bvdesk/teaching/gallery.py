"""A gallery figure: one or more scenes, and a sentence on what they show."""

from dataclasses import dataclass, replace

from bvdesk.analysis.plan import Plan
from bvdesk.project.scene import Scene


@dataclass(frozen=True)
class GalleryFigure:
    name: str  # on the command line
    title: str
    caption: str  # its claims must not depend on the seed
    scenes: tuple[Scene, ...]  # the window shows one at a time, and an export shows them side by side
    origin: str = ""  # the well-known figure that it follows

    def with_seed(self, seed: int) -> GalleryFigure:
        scenes = (replace(scene, experiment=scene.experiment.changed(seed=seed)) for scene in self.scenes)
        return replace(self, scenes=tuple(scenes))

    def find_scene_index(self, plan: Plan) -> int | None:
        """Return the index of the scene that `plan` shows, or None if `caption` does not describe `plan`.

        The seed, the number of training sets and the swept parameter's value may differ from the scene's.
        """
        experiment, swept_name = plan.experiment, plan.parameter.name
        changes = {"seed": experiment.seed, "repeats": experiment.repeats}
        for allowed_changes in (changes, {**changes, swept_name: plan.get_value(swept_name)}):
            for index, scene in enumerate(self.scenes):
                is_same_sweep = scene.experiment.sweep == experiment.sweep
                if is_same_sweep and scene.experiment.changed(**allowed_changes) == experiment:
                    return index
        return None
