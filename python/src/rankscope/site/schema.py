"""The index's tables. SQLite keeps the comments, so `.schema` in its shell shows them.

Later releases may add tables and columns. Changing or removing one raises FORMAT_VERSION, and
takes an upgrade that keeps every row, since the index can be a job's only copy.
"""

APPLICATION_ID = 0x52534958  # "RSIX"
FORMAT_VERSION = 1

PARTS = {
    "job_programs": "a program, or a script by its own name",
    "job_findings": "a kind of finding, unused_cores or no_finding",
    "job_hosts": "a node that the job held",
    "job_libraries": "a shared library, or MPI's version; its hours are those spent in it",
}

_PART = """
CREATE TABLE {table} (  -- a part of a job's hours
    job INTEGER NOT NULL REFERENCES jobs,
    name TEXT NOT NULL,  -- {meaning}
    core_hours REAL NOT NULL,
    lost_core_hours REAL NOT NULL,
    PRIMARY KEY (job, name)
) WITHOUT ROWID"""

STATEMENTS = [
    """
CREATE TABLE jobs (  -- a Slurm job, or a run outside Slurm
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,  -- what its runs have in common
    uid INTEGER NOT NULL,  -- the owner of its profiles
    user TEXT NOT NULL,  -- that owner's name when it was indexed, or else the number
    account TEXT,
    cluster TEXT,
    slurm_job TEXT,  -- empty outside Slurm
    started REAL,  -- seconds since 1970, of its first run
    runs INTEGER,
    worst_run INTEGER REFERENCES runs,  -- the one that lost most
    cores REAL,  -- allocated
    core_hours REAL,
    lost_core_hours REAL,
    gb_hours REAL,  -- of allocated memory; 0 if Slurm named none
    lost_gb_hours REAL  -- the part of that above the ranks' peaks
)""",
    "CREATE INDEX jobs_by_start ON jobs (started)",
    """
CREATE TABLE runs (  -- one launch of a program
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,  -- the same for copies and snapshots of its profile
    job INTEGER NOT NULL REFERENCES jobs,
    step TEXT,
    array_task TEXT,  -- such as 1200_7
    program TEXT,  -- a script goes by its own name
    started REAL,
    wall_time REAL,  -- seconds
    ranks INTEGER,
    used_cores REAL,
    ending TEXT,  -- this and the next three are the profile's attributes
    mpi_share REAL,
    parallel_efficiency REAL,
    rank_core_hours REAL,  -- its attribute core_hours, which has no unused cores
    core_hours REAL,  -- its part of the job's
    lost_core_hours REAL,
    finding TEXT,  -- the kind of its first finding; empty if there is none
    file TEXT  -- NULL once the profile is gone, and the index is the only copy
)""",
    "CREATE INDEX runs_by_job ON runs (job)",
    "CREATE INDEX runs_without_file ON runs (file) WHERE file IS NULL",
    """
CREATE TABLE run_details (
    run INTEGER PRIMARY KEY REFERENCES runs,
    finding_text TEXT,
    details TEXT NOT NULL  -- JSON, from which its job is added up again when another run comes
)""",
    *(_PART.format(table=table, meaning=meaning) for table, meaning in PARTS.items()),
    """
CREATE TABLE job_lateness (  -- a node of a job that waited for some of its nodes
    job INTEGER NOT NULL REFERENCES jobs,
    host TEXT NOT NULL,
    chance REAL NOT NULL,  -- the share of the job's nodes that were late
    late_time REAL,  -- seconds; NULL, like the rest, if this node was not late
    cause TEXT,  -- as in the profile's table late_hosts
    function TEXT,
    PRIMARY KEY (job, host)
) WITHOUT ROWID""",
    """
CREATE TABLE files (  -- what the latest update saw
    directory TEXT NOT NULL,
    name TEXT NOT NULL,
    signature INTEGER,  -- changes when the file does; NULL to read it again
    run INTEGER REFERENCES runs,  -- NULL if it was skipped, or another file has more of the run
    problem TEXT,  -- why it was skipped
    PRIMARY KEY (directory, name)
) WITHOUT ROWID""",
    "CREATE INDEX files_by_run ON files (run)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
]
