"""An operation with its inputs. The operation's and the inputs' names are what the workers go by."""

from dataclasses import dataclass
from typing import Literal

from driver import citations, fluid, melt, meshes, molecules
from driver.inputs import Inputs, Keys, Recipe

Lengths = Literal["sorted", "even", "uneven", "zipf"]


@dataclass(frozen=True)
class Problem:
    """`program` is segue's executable, and `size` counts segments, bins, nodes, atoms or rows, or a grid's side."""

    program: str
    operation: str
    size: int
    inputs: Inputs


@dataclass(frozen=True)
class Types:
    real: str = "float32"
    index: str = "int32"

    def program(self, usual: str) -> str:
        """Other types have a program of their own, which keeps the usual ones quick to rebuild."""
        return usual if self == USUAL else "wide_types"

    def normal(self, *shape: int) -> Recipe:
        return Recipe("normal", shape, self.real)

    def uniform(self, limit: int, *shape: int) -> Recipe:
        return Recipe("uniform", shape, self.index, limit)

    def ascending(self, limit: int, count: int, lengths: Lengths) -> Recipe:
        return Recipe(lengths, (count,), self.index, limit)


USUAL = Types()
DOUBLE = Types(real="float64")


def bags(table: tuple[int, int], lookups: int, n: int, lengths: Lengths = "even", types: Types = USUAL) -> Problem:
    inputs = {
        "table": types.normal(*table),
        "indices": types.uniform(table[0], lookups),
        "ids": types.ascending(n, lookups, lengths),
    }
    return Problem(types.program("sorted"), "sparse_segment_sum", n, inputs)


def sorted_sum(data: tuple[int, ...], n: int, lengths: Lengths = "sorted", types: Types = USUAL) -> Problem:
    inputs = {"data": types.normal(*data), "ids": types.ascending(n, data[0], lengths)}
    return Problem(types.program("sorted"), "segment_sum", n, inputs)


def unsorted_sum(data: tuple[int, ...], n: int, types: Types = USUAL) -> Problem:
    inputs = {"data": types.normal(*data), "ids": types.uniform(n, data[0])}
    return Problem(types.program("unsorted"), "unsorted_segment_sum", n, inputs)


def unsorted_ones(count: int, n: int) -> Problem:
    inputs = {"data": Recipe("ones", (count,), USUAL.real), "ids": USUAL.uniform(n, count)}
    return Problem("unsorted", "unsorted_segment_sum", n, inputs)


def counts(count: int, n: int, values: Literal["uniform", "equal"] = "uniform", types: Types = USUAL) -> Problem:
    return Problem(types.program("bins"), "bincount", n, {"ids": Recipe(values, (count,), types.index, n)})


def weighted_counts(count: int, n: int, types: Types = USUAL) -> Problem:
    inputs = {"ids": types.uniform(n, count), "weights": types.normal(count)}
    return Problem(types.program("bins"), "weighted_bincount", n, inputs)


def deposit(particles: int, n: int) -> Problem:
    inputs = {"position": Recipe("unit", (particles,), USUAL.real), "velocity": USUAL.normal(particles)}
    return Problem("bins", "deposit", n, inputs)


def gather(table: tuple[int, int], lookups: int, types: Types = USUAL) -> Problem:
    inputs = {"table": types.normal(*table), "indices": types.uniform(table[0], lookups)}
    return Problem(types.program("gathers"), "gather", lookups, inputs)


def gather_points(side: int, row: tuple[int, ...], points: int) -> Problem:
    inputs = {"table": USUAL.normal(side, side, *row), "points": USUAL.uniform(side, points, 2)}
    return Problem("gathers", "gather_nd", points, inputs)


def scatter_points(side: int, points: int) -> Problem:
    inputs = {"points": USUAL.uniform(side, points, 2), "values": USUAL.normal(points)}
    return Problem("unsorted", "sparse_to_dense", side, inputs)


def graph_layer(
    layer: str, nodes: int, edges: int, width: int, degrees: Lengths = "sorted", types: Types = USUAL
) -> Problem:
    operands: Inputs = {
        "graph_conv": {"w": USUAL.normal(edges)},
        "edge_max": {},
        "gated": {"y": USUAL.normal(nodes, width)},
        "attention": {"left": USUAL.normal(nodes), "right": USUAL.normal(nodes)},
    }[layer]
    graph = {"src": types.uniform(nodes, edges), "dst": types.ascending(nodes, edges, degrees)}
    return Problem("layers", layer, nodes, {"x": USUAL.normal(nodes, width)} | operands | graph)


def with_gradients(forward: Problem) -> Problem:
    """Gives the forward output, then the gradient of each real input in the inputs' order."""
    rows = next(iter(forward.inputs.values()))
    inputs = forward.inputs | {"upstream": USUAL.normal(forward.size, rows.shape[1])}
    return Problem("gradients", f"{forward.operation}_gradient", forward.size, inputs)


def residual_gradient(layers: int, nodes: int, edges: int, width: int) -> Problem:
    """In single precision, rounding would flip some of relu's branches, and the layers spread each flip everywhere."""
    inputs = {
        "x": DOUBLE.normal(nodes, width),
        "w": DOUBLE.normal(edges),
        "src": DOUBLE.uniform(nodes, edges),
        "dst": DOUBLE.ascending(nodes, edges, "sorted"),
        "upstream": DOUBLE.normal(nodes, width),
    }
    return Problem(f"residual_{layers}", f"residual_{layers}", nodes, inputs)


def within_segments(operation: str, entries: int, n: int, lengths: Lengths = "uneven") -> Problem:
    """Without ties, a peer whose sort is not stable gives the same positions."""
    inputs = {"data": Recipe("untied", (entries,), USUAL.real), "ids": USUAL.ascending(n, entries, lengths)}
    return Problem("order", operation, n, inputs)


def _fluid(atoms: int) -> Inputs:
    pairs = atoms * fluid.MEAN_NEIGHBOURS
    return {
        "x": Recipe("positions", (atoms, 3), DOUBLE.real, atoms),
        "i": Recipe("i", (pairs,), DOUBLE.index, atoms),
        "j": Recipe("j", (pairs,), DOUBLE.index, atoms),
        "potential": Recipe("potential", (4,), DOUBLE.real, atoms),
    }


def pair_force(program: str, atoms: int) -> Problem:
    return Problem(program, "pair_force", atoms, _fluid(atoms))


def force_loss(atoms: int) -> Problem:
    return Problem("force_loss", "force_loss", atoms, _fluid(atoms) | {"target": DOUBLE.normal(atoms, 3)})


def crystal(operation: str, cells: int) -> Problem:
    atoms = len(melt.FCC_SITES) * cells**3
    inputs = {
        "x": Recipe("crystal.x", (atoms, 3), DOUBLE.real, cells),
        "settings": Recipe("crystal.settings", (6,), DOUBLE.real, cells),
    }
    velocities = {"v": Recipe("crystal.v", (atoms, 3), DOUBLE.real, cells)} if operation == "melt" else {}
    return Problem("melt", operation, atoms, inputs | velocities)


def cloud_pairs(points: int) -> Problem:
    inputs = {"x": DOUBLE.normal(points, 3), "cutoff": Recipe("cloud.cutoff", (1,), DOUBLE.real, points)}
    return Problem("melt", "open_pairs", points, inputs)


def _cube(cells: int) -> Inputs:
    elements = meshes.ELEMENTS_PER_CELL * cells**3
    return {
        "x": Recipe("cube.x", ((cells + 1) ** 3, 3), DOUBLE.real, cells),
        "corners": Recipe("cube.corners", (elements, 4), DOUBLE.index, cells),
        "rest": Recipe("cube.rest", (elements, 3, 3), DOUBLE.real, cells),
        "volume": Recipe("cube.volume", (elements,), DOUBLE.real, cells),
        "material": Recipe("cube.material", (2,), DOUBLE.real, cells),
    }


def element_gradient(program: str, cells: int) -> Problem:
    return Problem(program, "element_gradient", (cells + 1) ** 3, _cube(cells))


def element_hessian(program: str, cells: int) -> Problem:
    nodes = (cells + 1) ** 3
    return Problem(program, "element_hessian", nodes, _cube(cells) | {"direction": DOUBLE.normal(nodes, 3)})


def dihedral_force(angles: int) -> Problem:
    inputs = {
        "x": Recipe("chain.x", (angles + 3, 3), DOUBLE.real, angles),
        "atoms": Recipe("chain.atoms", (angles, 4), DOUBLE.index, angles),
        "stiffness": Recipe("unit", (angles,), DOUBLE.real),
        "rest": DOUBLE.normal(angles),
    }
    return Problem("dihedral_force", "dihedral_force", angles + 3, inputs)


def _particles(count: int) -> Inputs:
    return {"positions": Recipe("unit", (count, 3), DOUBLE.real)}


def cell_deposit(particles: int, side: int) -> Problem:
    return Problem("cell_deposit", "cell_deposit", side, _particles(particles))


def cell_gather(particles: int, side: int) -> Problem:
    return Problem("cell_gather", "cell_gather", side, _particles(particles) | {"grid": DOUBLE.normal(side**3)})


def sort_by_cell(particles: int, cells: int) -> Problem:
    return Problem("groups", "sort_by_cell", cells, _particles(particles) | {"cells": USUAL.uniform(cells, particles)})


def group_summary(operation: str, entries: int, n: int) -> Problem:
    return Problem("groups", operation, n, unsorted_sum((entries,), n).inputs)


def unique(count: int, distinct: int, keys: Keys = "keys") -> Problem:
    return Problem("groups", "unique", distinct, {"keys": Recipe(keys, (count,), "int64", distinct)})


def recommender_step(table: tuple[int, int], batch: int, mean_bag: int) -> Problem:
    bag_inputs = bags(table, batch * mean_bag, batch, "sorted").inputs
    inputs = {f"{feature}_{part}": recipe for feature in ("user", "item", "tag") for part, recipe in bag_inputs.items()}
    return Problem("recommender_step", "recommender_step", batch, inputs | {"ratings": USUAL.normal(batch)})


def _gcn(nodes: int, links: int, widths: tuple[int, int, int], training: int) -> Inputs:
    entries = (2 * links + nodes,)
    return {
        "dst": Recipe("adjacency.rows", entries, USUAL.index, nodes),
        "src": Recipe("adjacency.columns", entries, USUAL.index, nodes),
        "w": Recipe("adjacency.values", entries, USUAL.real, nodes),
        "w1": Recipe("glorot", widths[:2], USUAL.real),
        "w2": Recipe("glorot", widths[1:], USUAL.real),
        "training": USUAL.ascending(nodes, training, "even"),
        "labels": USUAL.uniform(widths[2], training),
    }


def gcn_step_sparse(nodes: int, links: int, word_pairs: int, hidden: int, classes: int, training: int) -> Problem:
    features = {
        "papers": Recipe("words.rows", (word_pairs,), USUAL.index, nodes),
        "words": Recipe("words.columns", (word_pairs,), USUAL.index, nodes),
        "shares": Recipe("words.values", (word_pairs,), USUAL.real, nodes),
    }
    model = _gcn(nodes, links, (citations.VOCABULARY, hidden, classes), training)
    return Problem("gcn_step", "gcn_step_sparse", nodes, features | model)


def gcn_step_dense(nodes: int, links: int, widths: tuple[int, int, int], training: int) -> Problem:
    inputs = {"x": USUAL.normal(nodes, widths[0])} | _gcn(nodes, links, widths, training)
    return Problem("gcn_step", "gcn_step_dense", nodes, inputs)


def schnet(operation: str, count: int, gaussians: int, width: int, blocks: int) -> Problem:
    atoms, pairs, layers = count * molecules.ATOMS, (molecules.pair_count(count),), 4 * blocks + 1
    inputs = {
        "x": Recipe("batch.x", (atoms, 3), USUAL.real, count),
        "i": Recipe("batch.i", pairs, USUAL.index, count),
        "j": Recipe("batch.j", pairs, USUAL.index, count),
        "cutoff": Recipe("batch.cutoff", (1,), USUAL.real, count),
        "species": USUAL.uniform(molecules.SPECIES, atoms),
        "molecule": USUAL.ascending(count, atoms, "even"),
        "embeddings": USUAL.normal(molecules.SPECIES, width),
        "filters": Recipe("glorot", (blocks, gaussians, width), USUAL.real),
        "matrices": Recipe("glorot", (layers, width, width), USUAL.real),
        "biases": Recipe("glorot", (layers, width), USUAL.real),
        "readout": Recipe("glorot", (width,), USUAL.real),
    }
    targets = {"target": USUAL.normal(atoms, 3)} if operation == "schnet_step" else {}
    return Problem("schnet", operation, count, inputs | targets)


def stacked_layers(layers: int, rows: int, width: int) -> Problem:
    inputs = {"x": USUAL.normal(rows, width), "weights": Recipe("glorot", (layers, width, width), USUAL.real)}
    return Problem("stacked_layers", "stacked_layers", rows, inputs)


def matmul(rows: int, inner: int, columns: int) -> Problem:
    return Problem("products", "matmul", rows, {"a": USUAL.normal(rows, inner), "b": USUAL.normal(inner, columns)})


def transposed_matmul(rows: int, inner: int, columns: int) -> Problem:
    inputs = {"a": USUAL.normal(inner, rows), "b": USUAL.normal(inner, columns)}
    return Problem("products", "transposed_matmul", rows, inputs)


def gathered_matmul(rows: int, inner: int, columns: int) -> Problem:
    inputs = matmul(rows, inner, columns).inputs | {"indices": USUAL.uniform(rows, rows)}
    return Problem("products", "gathered_matmul", rows, inputs)


def segment_matmul(rows: int, width: int, n: int) -> Problem:
    inputs = {
        "a": USUAL.normal(rows, width),
        "ids": USUAL.ascending(n, rows, "uneven"),
        "weights": USUAL.normal(n, width, width),
    }
    return Problem("products", "segment_matmul", n, inputs)
