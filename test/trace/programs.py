"""Programs for the simulation, of the shapes that real ones have. Times are seconds."""

import random

STEPS = 12


def imbalance(rank):
    """Rank 0 is late for every collective."""
    for _ in range(STEPS):
        rank.work(0.010, "common")
        if rank.number == 0:
            rank.work(0.010, "extra")
        yield from rank.collective()


def off_path(rank):
    """Most time goes to "big", and nobody waits for it."""
    for _ in range(STEPS):
        rank.work(*((0.010, "slow") if rank.number == 0 else (0.008, "big")))
        yield from rank.collective("Barrier")


def pipeline(rank, steps=STEPS):
    for _ in range(steps):
        if rank.number > 0:
            yield from rank.recv(rank.number - 1)
        rank.work([0.004, 0.006, 0.010, 0.005][rank.number], f"stage{rank.number}")
        if rank.number < rank.size - 1:
            yield from rank.send(rank.number + 1)


def halo(rank):
    neighbours = [(rank.number + step) % rank.size for step in (-1, 1)]
    for _ in range(STEPS):
        requests = []
        with rank.region("step"):
            rank.work(0.006 if rank.number == 1 else 0.001, "pack")
            for tag, neighbour in enumerate(neighbours):
                requests.append((yield from rank.irecv(neighbour, 1 - tag)))
                requests.append((yield from rank.isend(neighbour, tag)))
            rank.work(0.004, "interior")
            yield from rank.wait(*requests)
            rank.work(0.001 if rank.number == 1 else 0.005, "border")


def rendezvous(rank):
    """A large send waits for its receiver, so the sender's work cannot run ahead."""
    for _ in range(STEPS):
        if rank.number % 2 == 0:
            rank.work(0.004, "produce")
            yield from rank.send(rank.number + 1, size=1 << 20)
            rank.work(0.005, "after")
        else:
            rank.work(0.012, "consume")
            yield from rank.recv(rank.number - 1)
    rank.work(0.2 if rank.number == 0 else 0.0, "finish")


def rooted(rank):
    """Neither the root of a broadcast nor the leaves of a reduction wait."""
    for _ in range(STEPS):
        rank.work(0.003 * (rank.number + 1), "prepare")
        yield from rank.collective("Bcast", root=1)
        rank.work(0.008 if rank.number == 1 else 0.002, "solve")
        yield from rank.collective("Reduce", root=0)
        rank.work(0.004 if rank.number == 0 else 0.0, "write")


def overlapped(rank):
    for step in range(STEPS):
        rank.work(0.008 if rank.number == step % rank.size else 0.002, "local")
        request = yield from rank.iallreduce()
        rank.work(0.004, "overlap")
        yield from rank.poll(request)


def tangle(seed, steps=40):
    """A random program that cannot hang: every rank goes through the same list of operations."""

    def program(rank):
        shared, own = random.Random(seed), random.Random(f"{seed} {rank.number}")
        pending = []
        for _ in range(steps):
            rank.work(own.uniform(0, 0.01), own.choice(["a", "b", "c", None]))
            one, other = shared.sample(range(rank.size), 2)
            choice, tag = shared.randrange(9), shared.randrange(2)
            if choice < 5 and rank.number == one:
                if choice < 3:
                    yield from rank.send(other, tag, synchronous=choice == 0)
                else:
                    pending.append((yield from rank.isend(other, tag)))
            elif choice < 5 and rank.number == other:
                if choice == 1:
                    yield from rank.probe(one, tag)
                    rank.work(0.001, "a")
                if choice in (2, 3):
                    pending.append((yield from rank.irecv(one, tag)))
                else:
                    yield from rank.recv(one, tag)
            elif choice == 5:
                yield from rank.collective(shared.choice(["Allreduce", "Bcast", "Reduce"]), one)
            elif choice == 6 and rank.number in (one, other):
                yield from rank.collective(members=sorted([one, other]))
            elif choice == 7:
                pending.append((yield from rank.iallreduce()))
            if pending and own.random() < 0.4:
                yield from rank.wait(pending.pop(own.randrange(len(pending))))
        yield from rank.wait(*pending)

    return program


SHAPES = {
    imbalance: ["common", "extra"],
    off_path: ["big", "slow"],
    pipeline: ["stage0", "stage1", "stage2", "stage3"],
    halo: ["step", "pack", "interior", "border"],
    rendezvous: ["produce", "after", "consume"],
    rooted: ["prepare", "solve", "write"],
    overlapped: ["local", "overlap"],
}
