"""4 ranks. Each scenario writes a dataset of its own name. Those named bad_* overlap."""

import itertools

import h5py
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.rank
pairs = world.Split(rank // 2)
file = h5py.File("a.h5", "w", driver="mpio", comm=world)
other = h5py.File("b.h5", "w", driver="mpio", comm=world)
collective = h5py.h5p.create(h5py.h5p.DATASET_XFER)
collective.set_dxpl_mpio(h5py.h5fd.MPIO_COLLECTIVE)


def fresh(name, shape=(40,), dtype="f8"):
    file.flush()
    return file.create_dataset(name, shape, dtype)


def in_turn(name, between):
    """Rank 0 writes, all run `between`, and rank 1 overwrites."""
    data = fresh(name)
    if rank == 0:
        data[:30] = 1
    between()
    if rank == 1:
        data[10:] = 2


def relay():
    if rank in (3, 1):
        world.recv(source={3: 0, 1: 3}[rank])
    if rank in (0, 3):
        world.send(None, {0: 3, 3: 1}[rank])


def poll(request):
    while not request.Test():
        pass


def scenarios_of_order():
    in_turn("bad_nothing_between", lambda: None)
    in_turn("bad_only_the_first_talks", lambda: rank in (0, 2) and world.sendrecv(0, 2 - rank))
    in_turn("barrier", world.Barrier)
    in_turn("broadcast", lambda: world.Bcast(np.zeros(1)))
    in_turn("barrier_of_two", pairs.Barrier)
    in_turn("third_rank", relay)
    in_turn("nonblocking_barrier", lambda: poll(world.Ibarrier()))
    in_turn("flush", file.flush)
    in_turn("group", lambda: file.create_group("g"))
    in_turn("flush_of_another_file", other.flush)
    token = np.zeros(1)
    early = world.Recv_init(token, 0) if rank == 1 else None
    if early:
        early.Start()
    in_turn("early_receive", lambda: poll(early) if early else rank or world.Send(token, 1))

    data = fresh("bad_between_barriers")
    world.Barrier()
    data[:] = rank
    world.Barrier()

    data = fresh("ring")
    if rank:
        world.recv(source=rank - 1)
    data[:] = rank
    if rank < 3:
        world.send(None, rank + 1)

    data = fresh("all_alike")
    data[:] = 0
    data[:] = 5
    data[3:30] = 6

    data = fresh("same_opaque_values", (2,), "V8")
    data[:] = np.zeros(2, "V8")

    data = fresh("bad_all_clear_and_then_fill")
    data[:] = 0
    data[10 * rank : 10 * rank + 10] = rank + 1


def write_block(data, low, high, how, spoil):
    """The values depend on the place alone, but for one if `spoil` is given."""
    shape = tuple(b - a for a, b in zip(low, high, strict=True))
    values = np.arange(data.size).reshape(data.shape)[tuple(map(slice, low, high))]
    values = values.astype(data.dtype)
    if spoil:
        values[spoil] = np.array(-1).astype(data.dtype)
    ghosts = rank % 2
    buffer = np.full([side + 2 * ghosts for side in shape], rank).astype(data.dtype)
    buffer[tuple(slice(ghosts, ghosts + side) for side in shape)] = values
    memory, space = h5py.h5s.create_simple(buffer.shape), data.id.get_space()
    memory.select_hyperslab((ghosts,) * len(shape), shape)
    space.select_hyperslab(tuple(low), shape)
    data.id.write(memory, space, buffer, dxpl=how)


def scenarios_of_boundaries(mode, how):
    grids = [(4,), (2, 2), (1, 4), (2, 1, 2), (1, 2, 2, 1)]
    for grid, depth, bad in itertools.product(grids, (1, 4), ("", "bad_")):
        name = f"{bad}{mode}_{'x'.join(map(str, grid))}_{depth}"
        side = 40 if len(grid) < 3 else 5
        data = fresh(name, [side * n + depth for n in grid], "f8" if depth == 1 else "i4,f8")
        low = [side * int(i) for i in np.unravel_index(rank, grid)]
        spoil = tuple(0 if n > 1 else 2 for n in grid) if bad and rank == 3 else None
        write_block(data, low, [a + side + depth for a in low], how, spoil)

    for bad in ("", "bad_"):
        data = fresh(f"{bad}{mode}_nodes")
        nodes = np.array([39, rank, rank + 1][:: 1 if rank % 2 else -1])
        space = data.id.get_space()
        space.select_elements(nodes[:, None])
        values = nodes + (rank if bad else 0.0)
        data.id.write(h5py.h5s.create_simple((3,)), space, values, dxpl=how)


def scenarios_of_irregular_selections():
    for name, rows in (("steps", 300), ("bad_steps", 300), ("same_long_steps", 5000)):
        data = fresh(name, (rows + 1, 42))
        left = 0 if rows > 300 else 10 * rank
        space = data.id.get_space()
        space.select_hyperslab((0, left), (rows, 11))
        space.select_hyperslab((rows, left), (1, 5), op=h5py.h5s.SELECT_OR)
        values = np.arange(data.size, dtype="f8").reshape(data.shape)
        values[200] += rank * (name == "bad_steps")
        data.id.write(space, space, values, dxpl=collective)


def scenarios_of_many_writes():
    for bad in ("", "bad_"):
        with h5py.File(f"{bad}rows.h5", "w", driver="mpio", comm=world) as rows:
            data = rows.create_dataset(f"{bad}rows", (4 * 2200 + 1,), "i4")
            memory, space = h5py.h5s.create_simple((1,)), data.id.get_space()
            for i in range(2200 * rank, 2200 * rank + 2201):
                space.select_hyperslab((i,), (1,))
                data.id.write(memory, space, np.array([i + rank * bool(bad)], "i4"))


def scenario_of_rewrites():
    """All ranks count alike, but their samples of it differ."""
    data, own = fresh("counter"), fresh("own", (4, 40))
    for i in range(50):
        data[i % 7] = i
    for i in range(10 * rank):
        own[rank, i] = i


def scenario_of_a_window():
    """The reader polls its memory, and so makes no call."""
    window = MPI.Win.Allocate_shared(8, comm=world)
    flag = np.frombuffer(window.Shared_query(1)[0], "i8")
    flag[0] = 0

    def signal():
        if rank == 0:
            flag[0] = 1
        while rank == 1 and not flag[0]:
            pass

    in_turn("window", signal)
    file.flush()
    window.Free()


scenarios_of_order()
scenarios_of_boundaries("independent", None)
scenarios_of_boundaries("collective", collective)
scenarios_of_irregular_selections()
scenarios_of_many_writes()
scenario_of_rewrites()
scenario_of_a_window()
if rank == 0:
    print(*(name for name in file if name.startswith("bad_")), "bad_rows")
other.close()
file.close()
