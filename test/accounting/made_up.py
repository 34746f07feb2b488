"""Made-up profiles for a site. Each is a digest with its checksums, and no HDF5 data."""

import json
import random
import struct
import zlib

from rankscope.site.selection import date_of

HOUR, DAY = 3600, 86400
MONDAY = 1772409600  # 2026-03-02


def seal(data):
    """As docs/file-format.md has it."""
    body = b"\x89HDF\r\n\x1a\n" + bytes(512) + data + struct.pack("<Q", len(data))
    body += b"\x89RSDIG\0\n"
    sums = [zlib.crc32(body[start : start + 16384]) for start in range(0, len(body), 16384)]
    mark = b"\x89RSCRC\0\n"
    return body + mark + struct.pack(f"<{len(sums)}IQ", *sums, len(body)) + mark


def digest(job, step=0, start=0, hours=1, hosts=None, losses=None, late=(), modules=(), **meta):
    """`hosts` maps a name to its cores and used cores, and `losses` a cause to a share of those.
    `start` is in hours after MONDAY, and `late` has a host and a cause for each late node."""
    hosts, losses = hosts or {"n1": (4, 4)}, losses or {}
    used, lost = sum(each[1] for each in hosts.values()), sum(losses.values())
    started = MONDAY + start * HOUR
    kinds = [kind for kind in losses if kind != "no_finding"]
    text = "Rank 3 works longer than the others, in solve. Spread its work more evenly."
    return {
        "meta": {
            "format_version": 1,
            "run": f"{job}.{step}",
            **({"slurm_job": str(job), "slurm_step": str(step)} if job else {}),
            "slurm_nodes": ",".join(hosts),
            "slurm_account": "physics",
            "date": date_of(started),
            "date_fraction": started % 1,
            "wall_time": hours * HOUR,
            "core_hours": used * hours,
            "world_size": max(round(used), 1),
            "ranks_recorded": max(round(used), 1),
            "user": "somebody",
            "program": "app",
            "command": "./app",
            "ending": "finalized",
            "mpi_share": lost,
            "parallel_efficiency": 1 - lost,
            "mpi_library": "Open MPI v4.1.4",
            **meta,
        },
        "allocation": [
            ["host", "cores", "used_cores", "lost_cores", "memory", "used_memory"],
            *([name, a, u, u * lost, int(a * 2e9), int(u * 1e9)] for name, (a, u) in hosts.items()),
        ],
        "losses": [["cause", "cores"], *([kind, used * share] for kind, share in losses.items())],
        "findings": [["kind", "text"], *([kind, text] for kind in kinds[:1])],
        "late_hosts": [
            ["host", "late_ranks", "host_ranks", "late_time", "kind", "cause", "function"],
            *([host, 4, 4, hours * 900, "straggler", cause, "solve"] for host, cause in late),
        ],
        "module_totals": [["module", "time"], *([m, s * used * hours * HOUR] for m, s in modules)],
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(seal(json.dumps(content).encode()))
    return path


SLOW_NODE, SLOWER_PROGRAM = "c0007", "wrf.exe"
PROGRAMS = [SLOWER_PROGRAM, "vasp_std", "gmx_mpi", "lmp", "cp2k.psmp", "pw.x", "simpleFoam"]
KINDS = ["load_imbalance", "straggler", "small_messages", "serial_phase", "small_io", "idle"]
BLASES = ["libopenblas.so.0", "libmkl_avx512.so.2", "libblas.so.3"]


def month(jobs, users=200, nodes=1000, seed=1):
    """Yields a user's number and a digest for each run of four weeks. A job has 1 to 64 nodes, 4.5
    on average, and one in ten has three steps. SLOW_NODE is slow, and SLOWER_PROGRAM takes 40%
    longer from the third week on."""
    draw = random.Random(seed)
    habits = []
    for user in range(users):
        program = PROGRAMS[user // 2 % len(PROGRAMS)] if user % 2 == 0 else "python3"
        kind, share = draw.choice(KINDS), draw.choice([0, 0, 0.1, 0.2, 0.5])
        used = draw.choice([64, 64, 64, 32])
        habits.append((program, draw.uniform(0.2, 3), kind, share, used, draw.choice(BLASES)))
    for job in range(jobs):
        user = int(users * draw.random() ** 2)
        program, hours, kind, share, used, blas = habits[user]
        start = 28 * 24 * job / jobs
        size = min(draw.choices([1, 2, 4, 8, 16, 64], [45, 20, 15, 10, 8, 2])[0], nodes)
        first = draw.randrange(nodes)
        hosts = {f"c{(first + each) % nodes:04}": (64, used) for each in range(size)}
        losses = {kind: share} if share else {}
        late = [(draw.choice(list(hosts)), "")] if size > 1 and draw.random() < 0.1 else []
        if SLOW_NODE in hosts and size > 1:
            late, losses = [(SLOW_NODE, "slow_core")], {"straggler": 0.25}
        hours *= 1.4 if program == SLOWER_PROGRAM and start >= 14 * 24 else 1
        for step in range(3 if job % 10 == 0 else 1):
            content = digest(
                *(1000 + job, step, start + 5 * step, hours * draw.gauss(1, 0.03), hosts),
                losses={**losses, "no_finding": draw.uniform(0.02, 0.2)},
                late=late,
                modules=[(blas, 0.3), ("libc.so.6", 0.04), ("libm.so.6", 0.05), ("app", 0.3)],
                program=program,
                command=f"{program} -u model{user}.py",
                slurm_account=f"project{user % 40}",
                mpi_library="MPICH Version: 4.0.2" if user % 3 else "Open MPI v4.1.4",
            )
            yield user, content
